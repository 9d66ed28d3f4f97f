"""The forms of an import: the file, a question that it raises, and the review."""

from decimal import Decimal
from typing import Any

from django import forms
from django.http import QueryDict
from django.template.defaultfilters import pluralize

from ..account_forms import BrowserZoneField, zone_choices
from ..models import Account, AccountKind, Import
from . import batches, receiving, targets, uploads

ANSWERS = {
    "date_order": [
        ("mdy", "Month first: 03/04 is March 4"),
        ("dmy", "Day first: 03/04 is 3 April"),
        ("ymd", "Year first: 24-03-04 is 4 March 2024"),
    ],
    "decimal": [("point", "The point: 1.234 is a little over one"), ("comma", "The comma: 1.234 is over a thousand")],
    "short_sales": [
        ("yes", "Yes: I was short, and the purchase covered it"),
        ("no", "No: I held those shares from before this file"),
    ],
    "restated": [
        ("this", "This file is right"),
        ("other", "The statement that I imported earlier is right"),
        ("both", "They are separate fills: count both"),
    ],
    "second_account": [
        ("same", "The same account: use the one that has these fills, and count them once"),
        ("copy", "A copy: a separate account that made the same trades, so count both"),
    ],
    "overlap": [
        ("same", "They are the same fills in another time zone: count them once"),
        ("different", "They are different fills: add them"),
    ],
}
MIN_MULTIPLIER = Decimal("0.000001")
_ASKED = {
    "date_order": "Which comes first?",
    "decimal": "Which is the decimal mark?",
    "short_sales": "Were you short?",
    "restated": "Which is right?",
    "second_account": "Is it the same account, or a copy?",
    "overlap": "Are they the same fills?",
}


class _SeveralFiles(forms.FileInput):
    allow_multiple_selected = True


class _FilesField(forms.Field):
    """An empty file passes: the reader says so, like any other fault of a file."""

    widget = _SeveralFiles


class UploadForm(forms.Form):
    file = _FilesField(validators=[receiving.validate_sizes], error_messages={"required": "Choose a statement first."})
    timezone = BrowserZoneField()


class QuestionForm(forms.Form):
    def __init__(self, question: dict[str, str], data: QueryDict | None = None) -> None:
        super().__init__(data)
        self.topic, self.subject = question["topic"], question["subject"]
        if self.topic == "multiplier":
            label = f"What one contract or lot of {self.subject} gains when its price rises by 1.00"
            self.fields["answer"] = forms.DecimalField(
                label=label, min_value=MIN_MULTIPLIER, max_digits=15, decimal_places=6
            )
        elif self.topic == "day":
            self.fields["answer"] = forms.DateField(
                label="On which day were these trades made?", widget=forms.DateInput({"type": "date"})
            )
        else:
            self.fields["answer"] = forms.ChoiceField(
                label=_ASKED[self.topic], choices=ANSWERS[self.topic], widget=forms.RadioSelect
            )

    def answers(self) -> dict[str, Any]:
        return uploads.as_answers(self.topic, self.subject, str(self.cleaned_data["answer"]))


class TargetForm(forms.Form):
    """Where one of the file's accounts goes."""

    account = forms.ModelChoiceField(
        Account.objects.none(), label="Add to", required=False, empty_label="A new account"
    )
    name = forms.CharField(max_length=100, required=False)
    kind = forms.ChoiceField(
        label="Paper or live", choices=AccountKind.choices, widget=forms.RadioSelect, required=False
    )
    timezone = forms.ChoiceField(
        label="Your time zone", required=False, help_text="Times, days and quarters are shown in it."
    )
    currency = forms.RegexField(r"^[A-Za-z]{3,5}\Z", required=False, strip=True, help_text="Where the file names none.")
    expire = forms.MultipleChoiceField(
        label="Options still open after their expiry",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="The file lists no expiries. Tick those that expired worthless, and they close at zero.",
    )

    splits = forms.TypedMultipleChoiceField(
        label="Splits that the file does not report",
        coerce=int,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Tick those that happened. Left out, a split shows as a false loss or gain.",
    )

    def __init__(self, upload: Import, index: int, data: QueryDict | None) -> None:
        summary = upload.summary
        self.source = summary["accounts"][index]
        label = self.source["label"]
        zone = upload.answers.get("timezone") or summary["likely_zone"] or summary["shown_zone"]
        initial = {
            "account": targets.likely_account(upload, label),
            "name": targets.proposed_name(upload, label),
            "kind": AccountKind.PAPER if summary["paper"] else None,
            "timezone": zone,
            "currency": self.source.get("currency") or "USD",
        }
        super().__init__(data, prefix=f"a{index}", initial=initial)
        fields: dict[str, Any] = self.fields
        fields["account"].queryset = upload.user.accounts.all()
        self.has_accounts = upload.user.accounts.exists()
        fields["account"].label_from_instance = lambda one: f"{one.name} ({one.kind}, {one.timezone})"
        fields["account"].widget.attrs["data-reveals-when-blank"] = f"new-account-{index}"
        fields["timezone"].choices = zone_choices(zone)
        fields["expire"].choices = [
            (one["key"], f"{one['label']} ({one['quantity']})") for one in self.source["lapsed"]
        ]
        self.suspected = [one for one in summary["splits"] if one["account"] == label]
        fields["splits"].choices = [(at, f"{one['summary']} {one['sign']}") for at, one in enumerate(self.suspected)]

    def clean(self) -> None:
        if not self.cleaned_data.get("account"):
            for name in ("name", "kind", "timezone", "currency"):
                if not self.cleaned_data.get(name) and name not in self.errors:
                    self.add_error(
                        name, "Say whether this is paper or live." if name == "kind" else "This is required."
                    )

    def target(self) -> uploads.Target:
        data = self.cleaned_data
        if data["account"]:
            return {"id": data["account"].pk}
        return {
            "name": data["name"],
            "kind": data["kind"],
            "timezone": data["timezone"],
            "currency": data["currency"].upper(),
        }


class FileForm(forms.Form):
    """What holds for the whole file."""

    file_zone = forms.ChoiceField(label="Time zone of the file's times", required=False)
    rest_too = forms.BooleanField(required=False, initial=True)

    def __init__(self, upload: Import, data: QueryDict | None, account: Account | None) -> None:
        summary = upload.summary
        implied = "" if summary["zone_is_open"] else summary["assumed_zone"]
        zone = (
            upload.answers.get("file_zone") or implied or (account and account.statement_zone) or summary["likely_zone"]
        )
        super().__init__(data, initial={"file_zone": zone})
        fields: dict[str, Any] = self.fields
        fields["file_zone"].choices = [*([] if implied else [("", "The same as the account's")]), *zone_choices(zone)]
        fields["file_zone"].help_text = "The file does not state one." + (
            " Its format suggests this one." if implied else ""
        )
        if not summary["assumed_zone"]:
            del fields["file_zone"]
        if count := len(batches.followers(upload)):
            fields[
                "rest_too"
            ].label = f"Do the same with the {count} other clean file{pluralize(count)} of this account"
        else:
            del fields["rest_too"]


class Review:
    def __init__(self, upload: Import, data: QueryDict | None) -> None:
        self.targets = [TargetForm(upload, index, data) for index in range(len(upload.summary["accounts"]))]
        self.file = FileForm(upload, data, self.targets[0].initial["account"])

    def is_valid(self) -> bool:
        return all(form.is_valid() for form in (*self.targets, self.file))

    def decision(self) -> uploads.Decision:
        return {
            "accounts": {form.source["label"]: form.target() for form in self.targets},
            "expire": [[form.source["label"], key] for form in self.targets for key in form.cleaned_data["expire"]],
            "splits": [form.suspected[at] for form in self.targets for at in form.cleaned_data["splits"]],
            "file_zone": self.file.cleaned_data.get("file_zone", ""),
            "rest_too": self.file.cleaned_data.get("rest_too", False),
        }

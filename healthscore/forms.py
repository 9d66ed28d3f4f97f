from typing import Any

from django import forms

from .analysis.checker import check
from .analysis.limits import MAX_NOTEBOOK_BYTES, Refused, TooLarge
from .analysis.report import PLATFORMS
from .analysis.source import Source
from .submissions import submitted


class SourceForm(forms.Form):
    source = forms.CharField(
        label="Paste the code",
        required=False,
        strip=False,
        widget=forms.Textarea(
            {"rows": 14, "class": "code", "spellcheck": "false", "autocapitalize": "off", "wrap": "off"}
        ),
    )
    file = forms.FileField(
        label="Or choose a file",
        required=False,
        allow_empty_file=True,
        widget=forms.FileInput({"data-most-bytes": MAX_NOTEBOOK_BYTES, "data-too-large": str(TooLarge())}),
    )

    prefilled = forms.CharField(
        required=False, widget=forms.HiddenInput
    )  # the SHA-256 of the text that the page put in

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        try:
            if not self.errors:
                if data["file"] is not None and Source.pasted(data["source"]).sha256 == data["prefilled"]:
                    data["source"] = ""
                data["code"] = submitted(data["source"] or None, data["file"])
                self.examine(data)
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None
        return data

    def examine(self, data: dict[str, Any]) -> None:
        """A subclass works on the code here. A `Refused` that it raises becomes the form's error."""


class CheckForm(SourceForm):
    platform = forms.ChoiceField(required=False, choices=[("", "Recognise it from the code"), *PLATFORMS.items()])

    def examine(self, data: dict[str, Any]) -> None:
        data["report"] = check(data["code"], data["platform"] or None)

from typing import Any

from django import forms
from django.conf import settings
from django.core.validators import RegexValidator
from django.urls import reverse

from tradecoach.journal.account_forms import BrowserZoneField
from tradecoach.journal.models import Account, AccountKind
from tradecoach.users.models import User

from .connecting import NOT_INSTALLED
from .services.base import Broker

_ONE_WORD = RegexValidator(r"^[!-~]+\Z", "Paste it exactly as the broker shows it, with no spaces.")
_WORDS = RegexValidator(r"^[ -~]+\Z", "Separate them with commas.")


class CredentialsForm(forms.Form):
    """A secret is never sent back to the browser, even beside an error."""

    def __init__(self, broker: Broker, data: Any) -> None:
        super().__init__(data)
        self.broker = broker
        for one in broker.credentials:
            widget = forms.PasswordInput if one.secret else forms.TextInput
            self.fields[one.name] = forms.CharField(
                label=one.label,
                required=one.required,
                help_text=one.help,
                max_length=4000,
                validators=[_WORDS if one.is_list else _ONE_WORD],
                widget=widget({"autocomplete": "off", "spellcheck": "false"}),
            )
        if broker.sign_in:  # the broker returns only to https. Without that, the user copies the address across.
            is_secure = settings.PUBLIC_URL.startswith("https:")
            self.initial["callback_url"] = (
                settings.PUBLIC_URL + reverse("signed_in") if is_secure else "https://127.0.0.1"
            )

    def clean(self) -> None:
        if not self.broker.is_installed:
            raise forms.ValidationError(NOT_INSTALLED)

    def credentials(self) -> dict[str, str]:
        return {one.name: self.cleaned_data[one.name] for one in self.broker.credentials}


class ConnectForm(CredentialsForm):
    timezone = BrowserZoneField()

    def __init__(self, broker: Broker, data: Any, user: User) -> None:
        super().__init__(broker, data)
        self.user = user
        kinds = AccountKind.values if broker.has_paper else [AccountKind.LIVE.value]
        unconnected = user.accounts.filter(connection=None, kind__in=kinds)
        free = [(str(one.pk), f"{one.name} ({one.kind})") for one in unconnected]
        self.fields["account"] = forms.ChoiceField(
            label="Add its trades to",
            choices=[("", "Choose"), *free, *((kind, f"A new {kind} account") for kind in kinds)],
            help_text="If you uploaded its statements, choose the same account: each trade then counts once.",
        )
        self.order_fields(["account"])

    def account(self) -> Account:
        chosen = self.cleaned_data["account"]
        if chosen in AccountKind.values:
            name = f"{self.broker.title} {chosen}"
            zone = self.cleaned_data["timezone"] or "America/New_York"  # where most of the brokers are
            return self.user.accounts.create(name=name, kind=chosen, timezone=zone)
        return self.user.accounts.get(pk=chosen)

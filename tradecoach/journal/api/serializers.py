from decimal import Decimal
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from tradecoach.ledger.money import money_text, plain
from tradecoach.prices import forms as price_forms
from tradecoach.statements.mapping.answers import by_header
from tradecoach.statements.sheet import Sheet

from ..account_forms import FEES
from ..imports import batches, receiving
from ..imports.forms import ANSWERS, MIN_MULTIPLIER
from ..models import Account, Import, Trade
from ..models.accounts import validate_zone
from ..notes import entries
from ..trades import selectors


class AccountSerializer(serializers.ModelSerializer[Account]):
    # With a default, a form post that leaves it out is not taken for an unticked box.
    in_scores = serializers.BooleanField(default=True)

    class Meta:
        model = Account
        fields = ["id", "name", "kind", "timezone", "currency", "starting_balance", "in_scores", "futures_day", *FEES]


class AnswersSerializer(serializers.Serializer[Any]):
    """Answers to what a file leaves open."""

    date_order = serializers.ChoiceField(ANSWERS["date_order"], required=False)
    decimal = serializers.ChoiceField(ANSWERS["decimal"], required=False)
    short_sales = serializers.ChoiceField(ANSWERS["short_sales"], required=False)
    restated = serializers.ChoiceField(ANSWERS["restated"], required=False)
    second_account = serializers.ChoiceField(ANSWERS["second_account"], required=False)
    overlap = serializers.ChoiceField(ANSWERS["overlap"], required=False)


class ConfirmSerializer(AnswersSerializer):
    multiplier = serializers.DecimalField(15, 6, min_value=MIN_MULTIPLIER, required=False)
    day = serializers.DateField(required=False, help_text="Of a file that has times but no dates.")
    mapping = serializers.DictField(child=serializers.CharField(), required=False, help_text="Headers by field.")
    words = serializers.DictField(
        child=serializers.CharField(), required=False, help_text="What a table's sides and statuses mean, by word."
    )
    ignore = serializers.ListField(child=serializers.CharField(), required=False, help_text="Headers not to read.")
    symbol = serializers.CharField(
        required=False, max_length=40, validators=[price_forms.validate_symbol], help_text="Of a price file."
    )
    file_zone = serializers.CharField(
        required=False, validators=[price_forms.validate_zone], help_text="Of a price file. Or `New York + 7`."
    )


class UploadSerializer(AnswersSerializer):
    file = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True), min_length=1, validators=[receiving.validate_sizes]
    )
    account = serializers.IntegerField(min_value=1, max_value=2**63 - 1)
    confirm = serializers.BooleanField(
        default=False, help_text="Skip the review unless a row is unreadable or doubtful."
    )
    file_zone = serializers.CharField(
        required=False,
        validators=[validate_zone],
        help_text="Of times without an offset. Default: the format's or account's.",
    )


class ProblemSerializer(serializers.Serializer[Any]):
    line = serializers.IntegerField(allow_null=True, help_text="Null for a fault of the whole file.")
    message = serializers.CharField()
    file = serializers.CharField()


class ImportSerializer(serializers.ModelSerializer[Import]):
    """An upload of several files sums up its `parts`, which are imports themselves."""

    problems = ProblemSerializer(many=True, read_only=True, default=list)
    notices = serializers.ListField(child=serializers.CharField(), read_only=True, default=list)
    proof = serializers.ListField(child=serializers.DictField(), read_only=True, default=list)
    mapping = serializers.DictField(
        read_only=True, default=None, allow_null=True, help_text="How a table of no known format is read."
    )
    timezone = serializers.CharField(read_only=True, default=None, allow_null=True, help_text="That was assumed.")

    class Meta:
        model = Import
        fields = [
            "id", "status", "progress", "filename", "origin", "format", "account", "added", "duplicates",
            "events_added", "problems", "notices", "proof", "mapping", "timezone", "message", "question", "parts",
            "created_at",
        ]  # fmt: skip
        read_only_fields = fields

    def to_representation(self, instance: Import) -> dict[str, Any]:
        parts = batches.parts_of(instance)
        zones = (part.summary.get("stored", [{}])[0].get("zone") or part.summary.get("assumed_zone") for part in parts)
        return super().to_representation(instance) | {
            **{name: sum(getattr(part, name) for part in parts) for name in ("added", "duplicates", "events_added")},
            "status": batches.status_of(parts),
            "message": batches.refusal_message(parts) or instance.message,
            "question": next((part.question for part in parts if part.question), None),
            "problems": [problem | {"file": part.filename} for part in parts for problem in _problems(part)],
            "notices": [notice for part in parts for notice in _notices(part)],
            "proof": [check for part in parts for check in part.summary.get("proof", [])],
            "mapping": next(filter(None, map(_mapping, sorted(parts, key=lambda part: not part.question))), None),
            "timezone": next(filter(None, zones), None),
        }


def _mapping(upload: Import) -> dict[str, Any] | None:
    for mapping in upload.summary.get("mapping", {}).values():
        return by_header(Sheet(**upload.summary["sheet"]), mapping) | {"verdict": upload.summary.get("verdict", "")}
    return None


def _problems(upload: Import) -> list[dict[str, Any]]:
    whole = [{"line": None, "message": upload.message}] if upload.message else []
    return [*whole, *upload.summary.get("problems", [])]


def _notices(upload: Import) -> list[str]:
    splits = (f"{split['summary']} {split['sign']}" for split in upload.summary.get("splits", []))
    return [*upload.summary.get("notices", []), *splits]


class EntrySerializer(serializers.Serializer[Any]):
    strategy = serializers.CharField(
        allow_blank=True, required=False, max_length=entries.MAX_LABEL_LENGTH, help_text="Kept if left out."
    )
    emotion = serializers.CharField(allow_blank=True, default="", max_length=entries.MAX_LABEL_LENGTH)
    tags = serializers.ListField(
        child=serializers.CharField(max_length=entries.MAX_LABEL_LENGTH), default=list, max_length=entries.MAX_TAGS
    )
    note = serializers.CharField(source="text", allow_blank=True, default="", max_length=entries.MAX_NOTE_LENGTH)


class TradeSerializer(serializers.ModelSerializer[Trade]):
    # It is given a `selectors.Trade`. The model supplies only the types of the fields, for the schema.

    id = serializers.CharField(source="key")
    pnl = serializers.SerializerMethodField()
    gross = serializers.SerializerMethodField()
    side = serializers.CharField(source="direction", read_only=True, help_text="Of its first fill: long or short.")
    trading_day = serializers.DateField(source="day")
    strategy = serializers.CharField(read_only=True)
    copy_of = serializers.CharField(
        source="copy_key", allow_null=True, help_text="For copies in several accounts, the id of the first of them."
    )
    entry = serializers.SerializerMethodField()

    class Meta:
        model = Trade
        fields = [
            "id", "account", "underlying", "title", "status", "opened_on", "closed_on", "currency", "pnl",
            "strategy", "entry", "asset", "side", "gross", "trading_day", "copy_of",
        ]  # fmt: skip

    def get_pnl(self, trade: selectors.Trade) -> str:
        return money_text(trade.pnl, trade.currency)

    def get_gross(self, trade: selectors.Trade) -> str:
        return money_text(trade.gross, trade.currency)

    @extend_schema_field(EntrySerializer(allow_null=True))
    def get_entry(self, trade: selectors.Trade) -> Any:
        return EntrySerializer(trade.note).data if trade.note and trade.note.is_entry else None


class TradeEntrySerializer(EntrySerializer):
    """A journal entry, with the id of its trade."""

    trade = serializers.CharField(read_only=True, default="")

    def to_representation(self, instance: selectors.Trade) -> dict[str, Any]:
        return {"trade": instance.key, **EntrySerializer(instance.note).data}


class _Amount(serializers.DecimalField):
    def __init__(self, **options: Any) -> None:
        super().__init__(26, 14, allow_null=True, default=None, **options)

    def to_representation(self, value: Any) -> str:
        return plain(Decimal(value))


class PlanSerializer(serializers.Serializer[Any]):
    planned_stop = _Amount(help_text="A price.")
    planned_target = _Amount(help_text="A price.")
    planned_risk = _Amount(help_text="Money. It takes the place of what the stop implies.")
    r_multiple = serializers.CharField(read_only=True, allow_null=True, help_text="P&L over the risk, once closed.")
    planned_r = serializers.CharField(read_only=True, allow_null=True, help_text="The target's gain over the risk.")


class FillSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    trade = serializers.CharField()
    account = serializers.IntegerField()
    time = serializers.CharField(help_text="In the account's time zone, or a date where the statement gave no time.")
    symbol = serializers.CharField()
    underlying = serializers.CharField()
    asset = serializers.CharField()
    side = serializers.CharField(help_text="buy or sell")
    quantity = serializers.CharField()
    price = serializers.CharField()
    multiplier = serializers.CharField()
    costs = serializers.CharField(help_text="Commission and fees.")
    realized = serializers.CharField(allow_null=True, help_text="Null unless it closed something.")
    currency = serializers.CharField()

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, status
from rest_framework.decorators import action
from rest_framework.exceptions import Throttled, ValidationError
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ReadOnlyModelViewSet

from tradecoach.statements.mapping import answers as named
from tradecoach.statements.model import ColumnMap, StatementError
from tradecoach.statements.sheet import Sheet
from tradecoach.users.services import signed_in
from tradecoach.web import limits

from ..imports import batches, receiving, targets, uploads
from ..imports.undo import undo
from ..models import Import, ImportStatus
from . import serializers
from .base import ID_PATTERN, valid

_OF_A_TABLE = {"mapping", "words", "ignore"}


class ImportViewSet(mixins.DestroyModelMixin, ReadOnlyModelViewSet[Import]):
    queryset = Import.objects.none()
    serializer_class = serializers.ImportSerializer
    lookup_value_regex = ID_PATTERN

    def get_queryset(self) -> QuerySet[Import]:
        return signed_in(self.request).imports.all()

    @extend_schema(request={MultiPartParser.media_type: serializers.UploadSerializer})
    def create(self, request: Request) -> Response:
        """Upload statements, or a zip of them. They are read in the background: poll the import for its status."""
        user, data = signed_in(request), valid(serializers.UploadSerializer(data=request.data))
        if not limits.allows(request._request, "upload", user):
            raise Throttled(limits.RETRY_AFTER)
        account = get_object_or_404(user.accounts, pk=data.pop("account"))
        upload = receiving.receive(user, data.pop("file"), account=account, skip_review=data.pop("confirm"), **data)
        return Response(self.get_serializer(upload).data, status.HTTP_201_CREATED)

    @extend_schema(request=serializers.ConfirmSerializer)
    @action(["POST"], detail=True)
    def confirm(self, request: Request, pk: str) -> Response:
        """Accept a reviewed import, without its unreadable rows. If it has a `question`, send the answer."""
        upload, answers = self.get_object(), valid(serializers.ConfirmSerializer(data=request.data))
        parts = batches.parts_of(upload)
        unread = any(part.busy and part.decision is None and not part.skip_review for part in parts)
        if unread or batches.refused(parts) == parts:
            return Response({"detail": parts[0].message or "The file is still being read."}, status.HTTP_409_CONFLICT)
        waiting = [part for part in parts if part.status == ImportStatus.REVIEW]
        if any(part.account is None for part in waiting):
            return Response({"detail": "Choose this import's account in the browser."}, status.HTTP_409_CONFLICT)
        replies = [(part, _answer(part, answers)) for part in waiting]
        if sum("day" in answer for _, answer in replies) > 1:
            raise ValidationError({"day": ["Several files have no dates. Upload each by itself."]})
        for part, answer in replies:
            if answer:
                uploads.answer(part, answer, skip_review=True)
            else:
                uploads.confirm(part, targets.default_decision(part))
        return Response(self.get_serializer(upload).data)

    def perform_destroy(self, instance: Import) -> None:
        undo(instance)


def _answer(upload: Import, answers: dict[str, Any]) -> dict[str, Any]:
    """Nothing if the import only needs confirming. A table's columns can be changed though nothing was asked."""
    given: dict[str, Any] = {}
    if _OF_A_TABLE & set(answers) and "sheet" in upload.summary and upload.decision is None:
        sheet = Sheet(**upload.summary["sheet"])
        given = {"mappings": {sheet.signature: _mapping(upload, sheet, answers)}}
        given |= {topic: answers[topic] for topic in ("date_order", "decimal") if topic in answers}
    if upload.question is None or (given and upload.question["topic"] == "mapping"):
        return given
    topic, subject = upload.question["topic"], upload.question["subject"]
    if topic not in answers:
        raise ValidationError({topic: [upload.message]})
    return given | uploads.as_answers(topic, subject, str(answers[topic]))


def _mapping(upload: Import, sheet: Sheet, answers: dict[str, Any]) -> ColumnMap:
    try:
        said = named.partial(sheet, answers.get("mapping", {}), answers.get("words", {}), answers.get("ignore", []))
    except StatementError as error:
        raise ValidationError({"mapping": [str(error)]}) from None
    earlier = upload.answers.get("mappings", {}).get(sheet.signature)
    return named.on_top_of(earlier, said) if earlier else said

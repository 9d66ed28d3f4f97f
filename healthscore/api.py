from typing import Any

from django.core.exceptions import RequestDataTooBig
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiExample, OpenApiResponse, extend_schema
from rest_framework.exceptions import Throttled
from rest_framework.permissions import AllowAny, IsAuthenticatedOrReadOnly
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from tradecoach.users.services import signed_in
from tradecoach.web import limits

from . import badges, services
from .analysis.checker import check
from .analysis.limits import Refused, TooLarge
from .analysis.report import Report
from .analysis.rules import RULES
from .analysis.source import Source
from .models import Badge
from .serializers import (
    BadgeSerializer,
    CheckFileSerializer,
    CheckSerializer,
    CodeSerializer,
    FileSerializer,
    HealthReportSerializer,
    RefusalSerializer,
    VerdictSerializer,
)
from .submissions import is_too_large, submitted

_REFUSALS = {
    400: OpenApiResponse(RefusalSerializer, "No code, a binary file, nesting past the limit, or a field's errors."),
    413: OpenApiResponse(RefusalSerializer, "More than 1 MB of code, or a notebook file over 20 MB."),
    429: OpenApiResponse(RefusalSerializer, "Too many calls. `Retry-After` gives the seconds to wait."),
}
_CHECK_BODIES = {"application/json": CheckSerializer, "multipart/form-data": CheckFileSerializer}
_EXAMPLES = [OpenApiExample("Pasted code", {"source": RULES["lookahead"].examples[0].faulty}, request_only=True)]


class HealthView(APIView):
    def check_throttles(self, request: Request) -> None:
        if not limits.allows_caller(request._request, "check" if request.method == "POST" else "badge"):
            raise Throttled(limits.RETRY_AFTER)

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, RequestDataTooBig):
            exc = TooLarge()
        if isinstance(exc, Refused):
            return Response({"detail": str(exc)}, status=413 if isinstance(exc, TooLarge) else 400)
        return super().handle_exception(exc)

    def read(self, serializer: type[CodeSerializer]) -> tuple[Source, dict[str, Any]]:
        if is_too_large(self.request._request):
            raise TooLarge
        given = serializer(data=self.request.data)
        given.is_valid(raise_exception=True)
        data = given.validated_data
        return submitted(data.get("source"), data.get("file")), data

    def checked(self) -> tuple[Source, Report]:
        source, data = self.read(CheckSerializer)
        return source, check(source, data.get("platform") or None)


@extend_schema(tags=["health"])
class ValidateView(HealthView):
    permission_classes = [AllowAny]

    @extend_schema(
        operation_id="health_validate",
        request=_CHECK_BODIES,
        examples=_EXAMPLES,
        responses={200: HealthReportSerializer, **_REFUSALS},
    )
    def post(self, request: Request) -> Response:
        """Check strategy code. It is read, never run, and not kept."""
        return Response(self.checked()[1].as_json())


@extend_schema(tags=["health"])
class MintView(HealthView):
    @extend_schema(
        operation_id="health_mint",
        request=_CHECK_BODIES,
        examples=_EXAMPLES,
        responses={201: BadgeSerializer, **_REFUSALS},
    )
    def post(self, request: Request) -> Response:
        """Check strategy code and publish its report as a badge. The source is not kept."""
        badge = badges.as_json(request, services.mint(signed_in(request), *self.checked()))
        return Response(badge, status=201, headers={"Location": badge["url"]})


@extend_schema(tags=["health"])
class BadgeView(HealthView):
    permission_classes = [IsAuthenticatedOrReadOnly]

    @extend_schema(operation_id="health_fetch", responses={200: BadgeSerializer, 429: _REFUSALS[429]})
    def get(self, request: Request, pk: str) -> Response:
        """A badge's record. Needs no token."""
        return Response(badges.as_json(request, services.recheck(get_object_or_404(Badge, pk=pk))))

    @extend_schema(operation_id="health_withdraw", responses={204: None})
    def delete(self, request: Request, pk: str) -> Response:
        """Withdraw one of your badges, for good."""
        services.withdraw(get_object_or_404(signed_in(request).badges, pk=pk))
        return Response(status=204)


@extend_schema(tags=["health"])
class VerifyView(HealthView):
    permission_classes = [AllowAny]

    @extend_schema(
        operation_id="health_verify",
        request={"application/json": CodeSerializer, "multipart/form-data": FileSerializer},
        examples=_EXAMPLES,
        responses={200: VerdictSerializer, **_REFUSALS},
    )
    def post(self, request: Request, pk: str) -> Response:
        """Test whether code is the very code that earned a badge."""
        badge = services.recheck(get_object_or_404(Badge, pk=pk))
        source, data = self.read(CodeSerializer)
        verdict = services.verify(badge, source, data.get("source"))
        return Response({"matches": verdict.matches, **verdict._asdict(), "badge": badges.as_json(request, badge)})

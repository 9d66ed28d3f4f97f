import hashlib
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from tradecoach.users.services import signed_in

from .. import presenting, services, signing_in
from ..analysis.checker import check, listing_of
from ..analysis.limits import Refused
from ..analysis.source import Source
from ..forms import CheckForm
from ..models import Check, display_name
from .limits import limited

PAGE_SIZE = 25


@limited
def new(request: HttpRequest) -> HttpResponse:
    try:
        if "saved_code" in request.POST:
            signing_in.keep(request)
            return redirect_to_login(reverse("health"))
        if request.method == "GET" and request.user.is_authenticated and (waiting := signing_in.take(request)):
            return redirect(services.remember(signed_in(request), waiting.source, check(*waiting)))
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect("health")
    form = CheckForm(request.POST, request.FILES) if request.method == "POST" else CheckForm()
    if not form.is_valid():
        return render(request, "healthscore/new.html", {"form": form})
    source, report = form.cleaned_data["code"], form.cleaned_data["report"]
    if request.user.is_authenticated:
        return redirect(services.remember(signed_in(request), source, report))
    return _report(
        request, source, report.as_json(), display_name(source.name or report.title[:80], report.as_json()), None
    )


def _report(
    request: HttpRequest, source: Source, report: dict[str, Any], name: str, kept: Check | None
) -> HttpResponse:
    listing = listing_of(source)
    context = presenting.summary(report) | {
        "name": name,
        "lines": presenting.annotated(report, listing) if listing.strip() else [],
        "in_part": listing.rstrip("\n").count("\n") >= presenting.WHOLE_UP_TO,
        "kept": kept,
        "sign_in_fields": {} if kept else signing_in.form_fields(source, report["platform"]),
        "form": CheckForm(initial={"source": listing, "prefilled": hashlib.sha256(listing.encode()).hexdigest()}),
    }
    return render(request, "healthscore/report.html", context)


@login_required
def detail(request: HttpRequest, pk: str) -> HttpResponse:
    kept = get_object_or_404(signed_in(request).health_checks, pk=pk)
    return _report(request, kept.code, kept.report, str(kept), kept)


@login_required
def history(request: HttpRequest) -> HttpResponse:
    checks = signed_in(request).health_checks.defer("source")
    page = Paginator(checks, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "healthscore/history.html", {"page": page, "length": services.HISTORY_LENGTH})


@login_required
@require_POST
def delete(request: HttpRequest, pk: str) -> HttpResponse:
    get_object_or_404(signed_in(request).health_checks, pk=pk).delete()
    messages.success(request, "The check and its source are deleted.")
    return redirect("health_history")

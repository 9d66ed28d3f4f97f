from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_POST, require_safe

from tradecoach.users.services import signed_in

from .. import badges, presenting, services
from ..analysis.checker import check
from ..analysis.limits import Refused
from ..analysis.rules import RULES
from ..forms import SourceForm
from ..models import Badge
from .checks import PAGE_SIZE
from .limits import limited


@login_required
@require_POST
@limited
def mint(request: HttpRequest, pk: str) -> HttpResponse:
    """The code is checked again, so a badge always carries the current rules."""
    user = signed_in(request)
    kept = get_object_or_404(user.health_checks, pk=pk)
    try:
        source = kept.code
        return redirect(services.mint(user, source, check(source, kept.report["platform"])))
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect(kept)


@limited
def detail(request: HttpRequest, pk: str) -> HttpResponse:
    badge = services.recheck(get_object_or_404(Badge, pk=pk))
    form = SourceForm(request.POST, request.FILES) if request.method == "POST" else SourceForm()
    context = presenting.summary(badge.report) | {"badge": badge, "links": badges.links(request, badge), "form": form}
    context["later_criticals"] = [RULES[name] for name in badge.later_criticals if name in RULES]
    if form.is_valid():
        context |= {
            "verdict": services.verify(badge, form.cleaned_data["code"], form.cleaned_data["source"]),
            "form": SourceForm(),
        }
    return render(request, "healthscore/badge.html", context)


@require_safe
@cache_control(no_cache=True)  # a withdrawal must show wherever the picture is embedded
def svg(request: HttpRequest, pk: str) -> HttpResponse:
    badge = services.recheck(get_object_or_404(Badge, pk=pk))
    picture = render_to_string("healthscore/badge.svg", badges.picture(badge))
    return HttpResponse(picture, content_type="image/svg+xml; charset=utf-8")


@login_required
def mine(request: HttpRequest) -> HttpResponse:
    page = Paginator(signed_in(request).badges.all(), PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "healthscore/badges.html", {"page": page})


@login_required
def withdraw(request: HttpRequest, pk: str) -> HttpResponse:
    badge = get_object_or_404(signed_in(request).badges, pk=pk)
    if request.method != "POST":
        return render(request, "healthscore/withdraw.html", {"badge": badge})
    services.withdraw(badge)
    return redirect(badge)

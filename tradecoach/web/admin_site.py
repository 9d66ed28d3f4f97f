"""Django's admin, for a site whose staff are coaches and not all trusted with everything."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import admin
from django.core.exceptions import BadRequest, PermissionDenied
from django.http import HttpRequest


class AdminSite(admin.AdminSite):
    site_header = site_title = "TradeCoach admin"

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        return super().admin_view(_guarded(view), cacheable)


def _guarded(view: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        # Ids and filters go straight into queries, and PostgreSQL refuses a NUL.
        if "%00" in request.get_full_path():
            raise BadRequest("The address holds a NUL character.")
        # "View on site" leads from any row's number to its address, and asks for no permission of its own.
        is_shortcut = request.resolver_match and request.resolver_match.url_name == "view_on_site"
        if is_shortcut and not request.user.is_superuser:
            raise PermissionDenied
        return view(request, *args, **kwargs)

    return guarded

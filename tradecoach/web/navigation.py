"""Template tags for the page's shell."""

from functools import cache

from django import template
from django.template import Context
from django.urls import reverse
from django.utils.html import format_html

register = template.Library()


@register.simple_tag
@cache
def icon(name: str) -> str:
    return format_html('<svg class="icon" aria-hidden="true"><use href="#i-{}"/></svg>', name)


@register.simple_tag(takes_context=True)
def section_link(context: Context, route: str, label: str, icon_name: str) -> str:
    """Marked as current on every page below its address."""
    address = reverse(route)
    current = context["request"].path.startswith(address)
    return format_html(
        '<a href="{}" aria-label="{}"{}>{}<span>{}</span></a>',
        *(address, label, " aria-current=page" if current else "", icon(icon_name), label),
    )

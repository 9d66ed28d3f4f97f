from django.contrib.admin import apps


class AdminConfig(apps.AdminConfig):
    default_site = "tradecoach.web.admin_site.AdminSite"

from django.db import models

from tradecoach.web.links import new_token as new_token  # the first migration names it here


class SignupLink(models.Model):
    """Lets one person sign up where sign-up is by invitation."""

    note = models.CharField(max_length=200, help_text="Who it is for.")
    token = models.CharField(max_length=24, unique=True, default=new_token, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.note

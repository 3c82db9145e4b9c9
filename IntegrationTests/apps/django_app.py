"""A Django site with OIDC, a paged list with images, and GraphQL. Its arguments are its port and its RSA key's file."""

import sys
from pathlib import Path

import django
from django.conf import settings
from django.core.management import call_command
from django.http import HttpRequest, HttpResponse

APPS = ["auth", "contenttypes", "sessions"]
LOGIN = '<form method="post">{% csrf_token %}{{ form }}<input type="hidden" name="next" value="{{ next }}"></form>'
LOADERS = [
    ("django.template.loaders.locmem.Loader", {"registration/login.html": LOGIN}),
    "django.template.loaders.app_directories.Loader",
]
settings.configure(
    SECRET_KEY="for this check only",
    ALLOWED_HOSTS=["127.0.0.1", "localhost"],
    ROOT_URLCONF=__name__,
    INSTALLED_APPS=[*(f"django.contrib.{name}" for name in APPS), "oauth2_provider", "rest_framework"],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
    ],
    TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", "OPTIONS": {"loaders": LOADERS}}],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "site.sqlite"}},
    OAUTH2_PROVIDER={"OIDC_ENABLED": True, "OIDC_RSA_PRIVATE_KEY": Path(sys.argv[2]).read_text(), "SCOPES": {"openid": ""}},
    REST_FRAMEWORK={
        "DEFAULT_AUTHENTICATION_CLASSES": ["oauth2_provider.contrib.rest_framework.OAuth2Authentication"],
        "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
        "DEFAULT_PAGINATION_CLASS": "rest_framework.pagination.PageNumberPagination",
        "PAGE_SIZE": 2,
    },
)
django.setup()


def cover(_: HttpRequest, number: int) -> HttpResponse:
    return HttpResponse(b"\x89PNG\r\n\x1a\n" + bytes([0, number]), content_type="image/png")


def shelf(*_: object) -> str:
    raise ValueError("The librarian is on holiday")


def routes() -> list[object]:
    """These modules can be imported only once Django is set up."""
    import graphene
    from django.contrib.auth.models import User
    from django.contrib.auth.views import LoginView
    from django.urls import include, path
    from django.views.decorators.csrf import csrf_exempt
    from graphene_django.views import GraphQLView
    from oauth2_provider.models import Application
    from rest_framework.decorators import api_view
    from rest_framework.pagination import PageNumberPagination

    def books(request: HttpRequest) -> HttpResponse:
        pages = PageNumberPagination()
        rows = [{"id": n, "pages": str(n * 100), "cover": request.build_absolute_uri(f"/covers/{n}")} for n in range(5)]
        return pages.get_paginated_response(pages.paginate_queryset(rows, request))

    call_command("migrate", verbosity=0, skip_checks=True)
    User.objects.create_user("reader", password="check")
    Application.objects.create(
        client_id="app",
        client_type="public",
        authorization_grant_type="authorization-code",
        redirect_uris="http://localhost:1/back",
        algorithm="RS256",
        skip_authorization=True,
    )
    query = type("Query", (graphene.ObjectType,), {"shelf": graphene.String(resolver=shelf)})
    return [
        path("o/", include("oauth2_provider.urls")),
        path("accounts/login/", LoginView.as_view()),
        path("books", api_view(["GET"])(books)),
        path("covers/<int:number>", cover),
        path("graphql", csrf_exempt(GraphQLView.as_view(schema=graphene.Schema(query=query)))),
    ]


urlpatterns = routes()
call_command("runserver", f"127.0.0.1:{sys.argv[1]}", use_reloader=False)

"""``fastcoref serve``: Starlette on uvicorn. docs/service.md describes it for users."""

from fastcoref.core.errors import MissingDependencyError

try:
    import pydantic  # noqa: F401
    import starlette  # noqa: F401
    import uvicorn  # noqa: F401
except ImportError as error:
    raise MissingDependencyError.of_extra("serve", "The service", error) from error

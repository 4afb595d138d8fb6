"""The options of `download`."""

from distgraph.settings.base import Settings, option


class DownloadSettings(Settings):
    mirror: str | None = option(
        None, "A server with the publisher's layout, to use in its place.", metavar="URL"
    )

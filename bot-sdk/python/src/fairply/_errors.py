"""Why a client stopped."""


class Error(Exception):
    """What ended `Client.run`. Its text names the cause and the remedy."""


class SettingsError(Error):
    """A name, an address, a certificate file or another setting cannot be used."""


class UnreachableError(Error):
    """No arbiter was found, or it could not be trusted."""


class RefusedError(Error):
    """The arbiter turned the bot away, as it does for a wrong token."""

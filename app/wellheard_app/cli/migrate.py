def migrate() -> None:
    """Bring the database's tables up to date, as `serve` also does."""
    from wellheard_app.platform.settings import load_settings
    from wellheard_app.platform.store import open_store

    open_store(load_settings())

"""Programs that others wrote, with a selector put in. They need the extra `outside`.

They are for reporting only: choose no constant on them.
"""

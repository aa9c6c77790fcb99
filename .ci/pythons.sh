# The two Pythons that CI uses. Each has its packages' versions in constraints-NAME.txt.
declare -A PYTHON=([oldest]=3.11.17 [newest]=3.15.1)
# The extra of pyproject.toml that each needs.
declare -A EXTRA=([oldest]=dev [newest]=test-library)

# What the stages of .ci/run need: Pythons, packages, wheels and a browser. All but the browser go
# into $work. A job may be started early; it runs once, and its output shows only if it fails.

declare -A jobs=()

start() {
    [ -z "${jobs[$1]:-}" ] || return 0
    set -m  # It gets a process group of its own, which stop_jobs can end.
    "$1" >"$work/$1.log" 2>&1 &
    jobs[$1]=$!
    set +m
}

need() {
    local job
    for job; do start "$job"; done
    for job; do
        [ "${jobs[$job]}" != finished ] || continue
        wait "${jobs[$job]}" || { cat "$work/$job.log"; exit 1; }
        jobs[$job]=finished
    done
}

stop_jobs() {
    local pid
    for pid in "${jobs[@]}"; do
        [ "$pid" = finished ] || kill -- "-$pid" 2>/dev/null || true
    done
}

# The next three take the name of a Python: oldest or newest.

create_python() {
    micromamba create -q -y -p "$work/python-$1" -c conda-forge "python=${PYTHON[$1]}" pip
    "$work/python-$1/bin/python" -m venv --without-pip "$work/$1"
}

install_packages() {
    local pins=.ci/constraints-$1.txt
    uv pip install --python "$work/$1" -c "$pins" -r pyproject.toml --extra "${EXTRA[$1]}" "${@:2}"
    if uv pip freeze --python "$work/$1" | grep -vxFf "$pins"; then
        echo "these packages are not in $pins: run .ci/renew-pins"
        return 1
    fi
}

build() {
    uv build --python "$work/$1" --build-constraint ".ci/constraints-$1.txt" "${@:2}"
}

# The jobs

oldest_python() {
    create_python oldest
    "$work/python-oldest/bin/python" -m pip install -c .ci/constraints-oldest.txt \
        --prefix "$work/installer" uv
}

oldest_packages() { install_packages oldest auditwheel patchelf; }

oldest_wheel() {
    build oldest --sdist --out-dir "$work/dist"
    mkdir "$work/source"
    tar -xf "$work"/dist/*.tar.gz -C "$work/source" --strip-components 1
    build oldest --wheel --out-dir "$work/dist" "$work/source"
}

installed_wheel() {
    auditwheel repair --wheel-dir "$work/manylinux" "$work"/dist/*.whl
    uv pip install --python "$work/oldest" --no-deps "$work"/manylinux/*manylinux*.whl
}

newest_packages() {
    create_python newest
    install_packages newest
}

# It reuses the C files of the oldest wheel, and -O0 saves most of the compiler's work.
newest_wheel() {
    OPSELECT_CFLAGS=-O0 build newest --wheel --out-dir "$work/newest-dist" "$work/source"
    uv pip install --python "$work/newest" --no-deps "$work"/newest-dist/*.whl
}

browser() {
    if ! command -v chromium && ! command -v chromium-browser; then
        local admin=()
        [ "$(id -u)" = 0 ] || admin=(sudo -n)
        "${admin[@]}" apt-get update -qq
        "${admin[@]}" env DEBIAN_FRONTEND=noninteractive \
            apt-get install -qq --no-install-recommends chromium
    fi
}

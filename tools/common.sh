# shellcheck shell=bash
# What the project's scripts share: packages, builds and the count of checks. Source it.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
JOBS=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
export PYTHONDONTWRITEBYTECODE=1

# Debian's names for what each kind of work needs.
declare -A PACKAGES=(
    [build]="cmake ninja-build make gcc libc6-dev libcglm-dev libcjson-dev libjs-three"
    [test]="libcriterion-dev python3-pytest python3-pytest-xdist python3-jsonschema python3-numpy
            assimp-testmodels chromium parallel g++ git pkgconf dpkg-dev file groff-base time zsh
            fish firefox-esr xvfb libegl1 libgl1-mesa-dri"
    [lint]="clang-format clang-tidy flake8 mypy shellcheck eslint"
    [clang]="clang libclang-rt-dev"
    [cross]="gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user python3"
    [windows]="gcc-mingw-w64-x86-64-win32 dpkg-dev"
    [wine]="wine wine64"
    [wasm]="emscripten dpkg-dev"
    [peers]="g++ pkgconf libbullet-dev time"
    [node]="nodejs npm"
)

say() { printf '%s\n' "$*" >&2; }

die() {
    say "${0##*/}: $*"
    exit 2
}

# usage STATUS: prints the comment at the top of the running script, and exits.
usage() {
    sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0" >&$(($1 ? 2 : 1))
    exit "$1"
}

# install_packages KIND...: installs whatever is missing for those kinds of work.
install_packages() {
    local kind package wanted=() missing=() as_root=()
    for kind; do
        for package in ${PACKAGES[$kind]}; do wanted+=("$package"); done
    done
    if ! command -v apt-get >/dev/null; then
        say "There is no apt-get here, so nothing is installed for you. If what follows fails,"
        say "install your system's packages for these Debian ones: ${wanted[*]}"
        return
    fi
    for package in "${wanted[@]}"; do
        [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *"ok installed"* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    if ((EUID != 0)); then
        command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    say "Installing ${missing[*]}"
    # One unreachable source fails the update, yet the others may hold all that is needed.
    "${as_root[@]}" apt-get -qq update >&2 || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq install --no-install-recommends "${missing[@]}" >&2 ||
        die "could not install ${missing[*]}"
}

# python_with MODULE: names an interpreter that has it. The first on PATH may not be Debian's.
python_with() {
    local python
    for python in /usr/bin/python3 python3; do
        if "$python" -c "import $1" 2>/dev/null; then
            echo "$python"
            return
        fi
    done
    die "no python3 here has the module $1"
}

# build FOLDER TARGET [CMAKE_OPTION...]: configures and builds. A new folder gets Ninja, if any.
build() {
    local folder=$1 target=$2 generator=()
    shift 2
    if [[ ! -e $folder/CMakeCache.txt ]] && command -v ninja >/dev/null; then
        generator=(-G Ninja)
    fi
    cmake -S "$ROOT" -B "$folder" "${generator[@]}" "$@" &&
        cmake --build "$folder" --target "$target" --parallel "$JOBS"
}

# Debian has cJSON for neither Windows nor WebAssembly, so this unpacks its source package. apt is
# given lists of its own, so that the system's are untouched.
fetch_cjson_source() (
    [[ ! -e $1/cJSON.c ]] || return 0
    state=$(mktemp -d) && trap 'rm -rf "$state"' EXIT && cd "$state" || return
    mkdir -p lists/partial parts
    # The archive that offers the library has its source: "NAME | VERSION | URL SUITE/COMPONENT ...".
    archive() { apt-cache madison libcjson-dev | awk '{ sub("/", " ", $6); print $5, $6; exit }'; }
    [[ $(archive) ]] || update_package_lists
    echo "deb-src $(archive)" >sources.list
    # Newer systems name their own keyring in each source, and trust none by default.
    for keyring in /usr/share/keyrings/{debian,ubuntu}-archive-keyring.gpg; do
        [[ ! -e $keyring ]] || sed -i "s|^deb-src \([^[]\)|deb-src [signed-by=$keyring] \1|" sources.list
    done
    apt=(apt-get -qq -o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::Cache=$state"
        -o "Dir::Etc::SourceParts=$state/parts" -o "Dir::State::Lists=$state/lists")
    "${apt[@]}" update && "${apt[@]}" source cjson && mkdir -p "$1" && cp cjson-*/cJSON.{h,c} "$1"
)

# build_cross windows|wasm FOLDER TARGET [CMAKE_OPTION...]
build_cross() {
    local parts=$ROOT/build-third-party toolchain=$ROOT/tools/cmake/mingw-w64.cmake
    if [[ $1 == wasm ]]; then
        toolchain=$(dirname "$(realpath "$(command -v emcc)")")/cmake/Modules/Platform/Emscripten.cmake
        [[ -e $toolchain ]] || toolchain=/usr/share/emscripten/cmake/Modules/Platform/Emscripten.cmake
    fi
    fetch_cjson_source "$parts/cjson" || die "could not get the source of cJSON"
    # cglm is only headers, but it must not bring the rest of /usr/include.
    mkdir -p "$parts/include" && ln -sfn /usr/include/cglm "$parts/include/cglm" || return
    # A Node.js that is not Debian's does not look in Debian's folder of modules.
    NODE_PATH=/usr/share/nodejs build "$2" "$3" "-DCMAKE_TOOLCHAIN_FILE=$toolchain" \
        "-DCGLM_INCLUDE_DIR=$parts/include" "-DPHYSSIM_CJSON_SOURCE=$parts/cjson" "${@:4}"
}

# quietly COMMAND...: shows the command's output, on standard error, only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        say "$output"
        return 1
    }
}

# Builds the release command, $ROOT/build/physsim.
build_command() {
    [[ -x $ROOT/build/physsim ]] || say "Building build/physsim"
    quietly build "$ROOT/build" physsim_cli || die "the build failed"
}

# Makes $SCRATCH, a folder that lasts as long as the script.
make_scratch() {
    SCRATCH=$(mktemp -d)
    trap 'rm -rf "$SCRATCH"' EXIT
}

# Checks. A script calls begin_checks, then check, check_each or nested_checks, and last end_checks.

begin_checks() {
    make_scratch
    passed=0 failed=0 failures=()
}

# Prints the passes and failures in the summaries of Criterion and in CTest's lines for other
# programs, or else in the last line that reads "N passed, N failed" in either order, as pytest,
# `physsim check` and these scripts write it.
counts_in() {
    awk '
        function before(word) { return match($0, "[0-9]+ " word) ? substr($0, RSTART) + 0 : 0 }
        function after(word) { return match($0, word ": [0-9]+") ? substr($0, RSTART + 9) + 0 : 0 }
        /Synthesis: Tested:/ { units = 1; good += after("Passing"); bad += after("Failing") }
        /Test +#[0-9]+: (example|host)\// { units = 1; if (/ Passed /) good++; else bad++ }
        !units && /[0-9]+ (passed|failed)/ {
            good = before("passed"); bad = before("failed") + before("error")
        }
        END { print good + 0, bad + 0 }' "$1"
}

# tally NAME STATUS LOG SECONDS: a command with no summary counts as one check. The status has the
# last word: a test that leaks passes in Criterion's summary.
tally() {
    local good bad verdict=ok
    read -r good bad < <(counts_in "$3")
    if (($2 != 0 || bad != 0)); then
        verdict=FAILED bad=$((bad ? bad : 1))
        failures+=("$1")
    elif ((good == 0)); then
        good=1
    fi
    passed=$((passed + good)) failed=$((failed + bad))
    printf '%-6s  %-44s %5d of %-5d %4d s\n' "$verdict" "$1" "$good" $((good + bad)) "$4"
    ((bad == 0))
}

# record LOG COMMAND...: runs it, with its output in LOG and its status and seconds in LOG.end.
record() {
    local start=$SECONDS status=0
    rm -f "$1.end"
    ("${@:2}") >"$1" 2>&1 </dev/null || status=$?
    echo "$status $((SECONDS - start))" >"$1.end"
}

# report NAME LOG: counts what was recorded, showing its output only if it failed.
report() {
    local status=1 seconds=0
    read -r status seconds <"$2.end"
    [[ $status == 0 ]] || cat "$2"
    tally "$1" "${status:-1}" "$2" "$seconds"
}

# check NAME COMMAND...: runs and counts it.
check() {
    record "$SCRATCH/log" "${@:2}"
    report "$1" "$SCRATCH/log"
}

# check_each PREFIX FUNCTION ITEM...: checks FUNCTION ITEM for each item, one on each core.
check_each() {
    local prefix=$1 function=$2 items=("${@:3}") logs i
    logs=$(mktemp -d -p "$SCRATCH")
    (
        for i in "${!items[@]}"; do
            (($(jobs -pr | wc -l) < JOBS)) || wait -n
            record "$logs/$i" "$function" "${items[i]}" &
        done
        wait
    )
    for i in "${!items[@]}"; do report "$prefix${items[i]}" "$logs/$i"; done
}

# nested_checks NAME COMMAND...: as check, for a script that lists checks of its own.
nested_checks() {
    local name=$1 start=$SECONDS
    shift
    "$@" 2>&1 </dev/null | tee "$SCRATCH/log" | sed -u 's/^/    /'
    tally "$name" "${PIPESTATUS[0]}" "$SCRATCH/log" $((SECONDS - start))
}

end_checks() {
    ((failed == 0)) || printf 'FAILED: %s\n' "${failures[@]}"
    echo "$passed passed, $failed failed"
    ((failed == 0 && passed > 0))
}

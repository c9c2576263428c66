# shellcheck shell=bash
# What the project's scripts share: packages, builds and the count of checks. Source it.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# nproc does not see a container's quota of CPU time.
count_cores() {
    local quota=max period=1 cores
    cores=$(nproc)
    [[ ! -r /sys/fs/cgroup/cpu.max ]] || read -r quota period </sys/fs/cgroup/cpu.max
    [[ $quota == max ]] || ((quota >= cores * period)) || cores=$(((quota - 1) / period + 1))
    echo "$cores"
}

JOBS=${CMAKE_BUILD_PARALLEL_LEVEL:-$(count_cores)}
THIRD_PARTY=$ROOT/build-third-party
export PYTHONDONTWRITEBYTECODE=1

# Debian's names for what each kind of work needs.
declare -A PACKAGES=(
    [build]="cmake ninja-build make gcc libc6-dev libcglm-dev libcjson-dev libjs-three"
    [test]="libcriterion-dev python3-pytest python3-pytest-xdist python3-jsonschema python3-numpy
            assimp-testmodels parallel g++ git pkgconf dpkg-dev file groff-base time zsh fish
            procps"
    [browsers]="chromium firefox-esr xvfb libegl1 libgl1-mesa-dri"
    [cache]="ccache"
    [lint]="clang-format clang-tidy flake8 mypy shellcheck eslint"
    [clang]="clang libclang-rt-dev"
    [cross]="gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user python3 dpkg-dev"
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

# as_root COMMAND...
as_root() {
    if ((EUID == 0)); then
        "$@"
    else
        command -v sudo >/dev/null || die "as root, run: $*"
        sudo "$@"
    fi
}

# One unreachable source fails the update, yet the others may hold all that is needed.
update_package_lists() { as_root apt-get -qq update >&2 || true; }

# Ubuntu's packages of browsers only ask for snaps, which a container cannot run.
offers_browsers() { ! grep -qsE '^ID(_LIKE)?=.*ubuntu' /etc/os-release; }

# install_packages KIND...: installs whatever is missing for those kinds of work.
install_packages() {
    local kind package wanted=() missing=()
    for kind; do
        if [[ $kind == browsers ]] && ! offers_browsers; then
            say "No browser is installed for you here. Tests that find none are skipped."
            continue
        fi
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

    ((EUID == 0)) || command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
    say "Installing ${missing[*]}"
    update_package_lists
    as_root env DEBIAN_FRONTEND=noninteractive \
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

# Prints the line of sources.list for the source of the archive that offers cJSON.
cjson_archive() {
    local keyring
    keyring=$(find /usr/share/keyrings -name debian-archive-keyring.gpg \
        -o -name ubuntu-archive-keyring.gpg | paste -sd,)
    # Each line is "NAME | VERSION | URL SUITE/COMPONENT ...".
    apt-cache madison libcjson-dev | awk -v options="${keyring:+[signed-by=$keyring]}" '
        { sub("/", " ", $6); print "deb-src", options, $5, $6; exit }'
}

# Builds for other systems compile cJSON from Debian's source package. apt is given lists of its
# own, so that the system's are untouched.
fetch_cjson() (
    [[ ! -e $THIRD_PARTY/cjson/cJSON.c ]] || return 0
    state=$(mktemp -d) && trap 'rm -rf "$state"' EXIT && cd "$state" || return
    mkdir -p lists/partial parts "$THIRD_PARTY/cjson"
    [[ $(cjson_archive) ]] || update_package_lists
    cjson_archive >sources.list
    apt=(apt-get -qq -o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::Cache=$state"
        -o "Dir::Etc::SourceParts=$state/parts" -o "Dir::State::Lists=$state/lists")
    quietly "${apt[@]}" update && quietly "${apt[@]}" source cjson &&
        cp cjson-*/cJSON.{h,c} "$THIRD_PARTY/cjson"
)

# build_cross aarch64|windows|wasm FOLDER TARGET [CMAKE_OPTION...]
build_cross() {
    local system
    case $1 in
    aarch64)
        system=(-DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64
            -DCMAKE_C_COMPILER_TARGET=aarch64-linux-gnu)
        ;;
    windows) system=(--toolchain "$ROOT/tools/cmake/mingw-w64.cmake") ;;
    wasm) system=(--toolchain /usr/share/emscripten/cmake/Modules/Platform/Emscripten.cmake) ;;
    esac
    fetch_cjson || die "could not get the source of cJSON"
    # cglm is only headers, but it must not bring the rest of /usr/include.
    mkdir -p "$THIRD_PARTY/include" && ln -sfn /usr/include/cglm "$THIRD_PARTY/include/cglm" || return
    # A Node.js that is not Debian's does not look in Debian's folder of modules.
    NODE_PATH=/usr/share/nodejs build "$2" "$3" "${system[@]}" "${@:4}" \
        "-DCGLM_INCLUDE_DIR=$THIRD_PARTY/include" "-DPHYSSIM_CJSON_SOURCE=$THIRD_PARTY/cjson"
}

# emcc takes longer to start than most files take to compile. This writes a launcher that calls its
# clang in its place, with the flags that it would add.
write_emcc_launcher() {
    local version flags
    version=$(em-config CLANG_ADD_VERSION) && flags=$(emcc --cflags) && mkdir -p "${1%/*}" || return
    printf '#!/bin/sh\nshift\nexec clang-%s %s "$@"\n' "$version" "$flags" >"$1" && chmod +x "$1"
}

# variant_folder VARIANT, where that is "release" or COMPILER-LEVEL-SYSTEM, as gcc-O3-aarch64 is.
variant_folder() {
    if [[ $1 == release ]]; then echo "$ROOT/build"; else echo "$ROOT/build-determinism/$1"; fi
}

# build_variant VARIANT TARGET [CMAKE_OPTION...]
build_variant() {
    local compiler level system options=("$(variant_folder "$1")" "${@:2}")
    IFS=- read -r compiler level system <<<"$1"
    [[ $1 == release ]] || options+=("-DCMAKE_C_FLAGS_RELEASE=-$level")
    case $system in
    '') CC=gcc build "${options[@]}" ;;
    x86_64) CC=$compiler build "${options[@]}" ;;
    aarch64) CC=${compiler/gcc/aarch64-linux-gnu-gcc} build_cross aarch64 "${options[@]}" ;;
    windows) build_cross windows "${options[@]}" ;;
    wasm)
        write_emcc_launcher "${options[0]}/launcher" &&
            build_cross wasm "${options[@]}" "-DCMAKE_C_COMPILER_LAUNCHER=${options[0]}/launcher"
        ;;
    esac
}

# The builds that tools/test and the short form of tools/determinism share.
# shellcheck disable=SC2034
declare -A QUICK_VARIANT=([windows]=gcc-O1-windows [wasm]=emcc-O1-wasm)

# Starts a Wine of the project's own, which lasts as long as the script. Call make_scratch first.
start_wine() {
    export WINEPREFIX=$ROOT/build-wine WINEDEBUG=-all LC_ALL=C.UTF-8
    # It is to offer no downloads, leave the desktop's menus alone, and start no debugger.
    export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe='
    mkdir -p "$WINEPREFIX"
    trap 'wineserver --kill; wineserver --wait; rm -rf "$SCRATCH"' EXIT
    # Its services would otherwise start under the first test, and hold that test's pipes open.
    wineserver --persistent &>/dev/null </dev/null
    DISPLAY='' wineboot &>/dev/null </dev/null || die "Wine does not start"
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
    passed=0 failed=0 skipped=0 failures=()
}

# Prints the passes, failures and skips in the summaries of Criterion and in CTest's lines for other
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
            left = before("skipped")
        }
        END { print good + 0, bad + 0, left + 0 }' "$1"
}

# tally NAME STATUS LOG SECONDS: a command with no summary counts as one check. The status has the
# last word: a test that leaks passes in Criterion's summary.
tally() {
    local good bad left verdict=ok
    read -r good bad left < <(counts_in "$3")
    if (($2 != 0 || bad != 0)); then
        verdict=FAILED bad=$((bad ? bad : 1))
        failures+=("$1")
    elif ((good == 0)); then
        good=1
    fi
    passed=$((passed + good)) failed=$((failed + bad)) skipped=$((skipped + left))
    printf '%-6s  %-44s %5d of %-5d %4d s%s\n' "$verdict" "$1" "$good" $((good + bad)) "$4" \
        "$( ((left == 0)) || echo ", $left skipped")"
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
    echo "$passed passed, $failed failed$( ((skipped == 0)) || echo ", $skipped skipped")"
    ((failed == 0 && passed > 0))
}

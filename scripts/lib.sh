# Functions that the scripts share. Source it from bash.

fail() {
    echo "error: $1" >&2
    exit 1
}

# apt_install WHAT PACKAGE...: installs the packages on Debian and Ubuntu; elsewhere asks for WHAT.
apt_install() {
    local what=$1 as_root=(env)
    shift
    command -v apt-get >/dev/null || fail "install $what, then run this again"
    if ((EUID != 0)); then
        command -v sudo >/dev/null || fail "as root, run: apt-get install $*"
        as_root=(sudo env)
    fi
    echo "Installing $*" >&2
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "$@"
}

# Whether the Vulkan loader is installed, and a driver in one of the places where it looks.
has_vulkan() {
    local folder folders
    # Where there is no ldconfig to ask, a driver is taken to have come with its loader.
    if [[ -x /sbin/ldconfig && $(/sbin/ldconfig -p) != *libvulkan.so.1* ]]; then
        return 1
    fi
    [[ -n ${VK_DRIVER_FILES:-}${VK_ICD_FILENAMES:-} ]] && return 0
    IFS=: read -ra folders <<<"/etc:${XDG_DATA_DIRS:-}:/usr/local/share:/usr/share:/run/opengl-driver/share"
    for folder in "${folders[@]}"; do
        compgen -G "$folder/vulkan/icd.d/*.json" >/dev/null && return 0
    done
    return 1
}

# Linux shows a GPU as a device file. Without one, only a software driver can draw.
has_gpu() {
    [[ $(uname) != Linux || -e /dev/nvidiactl || -e /dev/dxg ]] || compgen -G '/dev/dri/renderD*' >/dev/null
}

has_display() {
    [[ $(uname) != Linux || -n ${DISPLAY:-}${WAYLAND_DISPLAY:-} ]]
}

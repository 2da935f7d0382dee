#!/bin/sh
# Usage: musl_python.sh PREFIX
# Builds Python against musl from Debian 12's sources, since no Debian or conda-forge Python is.
set -eu
prefix=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# A private index of sources, which leaves the system's settings alone.
mkdir -p parts lists/partial
sed 's/^Types: deb$/Types: deb-src/' /etc/apt/sources.list.d/debian.sources >parts/debian.sources
set -- -qq -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$work/parts" \
    -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work"
apt-get "$@" update
apt-get "$@" source --download-only --tar-only python3.11/bookworm libffi/bookworm zlib/bookworm
for archive in *.orig.tar.*; do tar -xf "$archive"; done

# Python asks the compiler for its triplet, and musl-gcc would answer with glibc's.
cat >musl-cc <<'END'
#!/bin/sh
case $1 in *-print-multiarch) echo x86_64-linux-musl ;; *) exec musl-gcc "$@" ;; esac
END
chmod +x musl-cc
export CC="$work/musl-cc" CFLAGS="-O1 -fPIC" CPPFLAGS="-I$prefix/include" LDFLAGS="-L$prefix/lib"
export PKG_CONFIG_LIBDIR="$prefix/lib/pkgconfig"

build() (
    cd "$1"
    shift
    { ./configure --prefix="$prefix" "$@" && make -j"$(nproc)" && make install; } >log 2>&1 ||
        { tail -n 30 log && exit 1; }
)
build zlib-*/ --static
build libffi-*/ --disable-shared --disable-docs --disable-exec-static-tramp --disable-multi-os-directory
build [Pp]ython-*/ --build=x86_64-linux-musl --without-ensurepip --disable-test-modules OPT=-DNDEBUG

"$prefix/bin/python3.11" -c 'import ctypes, zlib'
touch "$prefix/ready"

#!/bin/sh
# tools/arm_expat.sh FOLDER
# Unpacks Debian's Expat for aarch64 in a folder, so that programs under qemu can read a URDF. The
# system's own packages and architectures stay as they are.
set -eu
[ -e "$1/libexpat.so.1" ] && exit
mkdir -p "$1/lists/partial"
cd "$1"
apt="apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State::Lists=$PWD/lists
     -o Dir::Cache=$PWD/cache -o Dir::State::Status=/dev/null -o APT::Sandbox::User=$(id -un)"
$apt update
$apt download libexpat1
dpkg-deb --extract libexpat1_*.deb package
find package -name 'libexpat.so.1*' -exec cp -P {} . \;

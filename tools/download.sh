#!/usr/bin/env bash
# ./run download NAME: fetches a data set into the user's cache folder, and prints that folder.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=cmake/setup.sh
source "$root/cmake/setup.sh"

# Each download is a .tar.gz file with one folder in it, and has an entry in each of these tables.
declare -A about url bytes sha256 credit

about[imdb]="50,000 film reviews, labelled positive or negative"
url[imdb]=https://ai.stanford.edu/~amaas/data/sentiment/aclImdb_v1.tar.gz
bytes[imdb]=84125825
sha256[imdb]=c40f74a18d3b61f90feba1e17730e0d38e8b97c05fde7008942e91923d1658fe
credit[imdb]="Maas, Daly, Pham, Huang, Ng and Potts, 'Learning Word Vectors for Sentiment"
credit[imdb]+=" Analysis', ACL 2011"

list() {
  printf 'Usage: ./run download NAME\n\n'
  for each in "${!about[@]}"; do
    printf '  %-8s %4d MB  %s\n' "$each" $((bytes[$each] / 1000000)) "${about[$each]}"
  done | sort
}

# All the work is done in a hidden folder, and one rename at the very end gives it its real name.
fetch() {
  command -v curl >/dev/null || install_packages curl ca-certificates
  trap 'rm -rf "$partial"' EXIT
  rm -rf "$partial" # what a killed run left
  mkdir -p "$partial/unpacked"

  say "downloading $((bytes[$name] / 1000000)) MB from ${url[$name]}"
  curl --fail --location --progress-bar --retry 3 --connect-timeout 30 --speed-time 60 \
    --output "$partial/archive" "${url[$name]}" >&2 ||
    die "the download failed: check the network, and the free space in $cache"
  [[ $(sha256sum <"$partial/archive") == "${sha256[$name]}  -" ]] ||
    die "the download has the wrong SHA-256, so it was not kept. It had" \
      "$(wc -c <"$partial/archive") bytes, and should have ${bytes[$name]}"

  say "unpacking it"
  tar --extract --gzip --file "$partial/archive" --directory "$partial/unpacked" \
    --strip-components=1 --no-same-owner || die "it could not be unpacked: is $cache full?"
  sync --file-system "$partial"
  mv --no-target-directory "$partial/unpacked" "$folder"
  say "if you use this data, cite ${credit[$name]}"
}

is_there() { [[ -d $folder && -n $(ls -A "$folder") ]]; }

[[ ${1:-} != --yes ]] || { assume_yes=true && shift; }
name=${1:---help}
[[ $name != --help && $name != -h ]] || { list && exit; }
if (($# > 1)) || [[ -z ${about[$name]:-} ]]; then
  say "there is no download '$*'"
  list >&2
  exit 2
fi

cache=${XDG_CACHE_HOME:-$HOME/.cache}/wick # as in data::download_folder
folder=$cache/$name
partial=$cache/.$name.partial
if ! is_there; then
  mkdir -p "$cache"
  exec 9>"$cache/.$name.lock"
  flock --nonblock 9 || { say "waiting for another download of $name" && flock 9; }
  is_there || fetch
fi
echo "$folder"

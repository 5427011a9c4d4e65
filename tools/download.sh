#!/usr/bin/env bash
# ./run download NAME: fetches a data set or a model into the user's cache, and prints its folder.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=cmake/setup.sh
source "$root/cmake/setup.sh"

# Each download has an entry in each of these tables. `files` has a line for each file under `url`:
# its name, its size in bytes and its SHA-256. A .tar.gz file has one folder in it, and is unpacked.
declare -A about url files credit
hub=${HF_ENDPOINT:-https://huggingface.co}
hub=${hub%/}

about[imdb]="50,000 film reviews, labelled positive or negative"
url[imdb]=https://ai.stanford.edu/~amaas/data/sentiment
files[imdb]="\
aclImdb_v1.tar.gz 84125825 c40f74a18d3b61f90feba1e17730e0d38e8b97c05fde7008942e91923d1658fe"
credit[imdb]="if you use this data, cite Maas, Daly, Pham, Huang, Ng and Potts, 'Learning Word"
credit[imdb]+=" Vectors for Sentiment Analysis', ACL 2011"

about[gpt2]="GPT-2 124M, a model that continues English text"
url[gpt2]=$hub/openai-community/gpt2/resolve/607a30d783dfa663caf39e06633721c8d4cfcd7e
files[gpt2]="\
config.json 665 0daed7749b4f02b8f76240d5444551d7b08712dab4d0adb8239c56ba823bb7b4
generation_config.json 124 ed0b32ac72c0f5f44a719abb2d7786ea5146c871f83717b7f2018065954de02b
model.safetensors 548105171 248dfc3911869ec493c76e65bf2fcf7f615828b0254c12b473182f0f81d3a707
tokenizer.json 1355256 8414cab924d8b9b33013f0d221c5862f365ee9be39c5c2bfae8a5a9e970478a6
tokenizer_config.json 26 5e04eb606e3a1583530a42e36c2a6b6615c86f34fe77e44d9ddeb43ff940931f"
credit[gpt2]="GPT-2 is OpenAI's, under the MIT licence. If you use it, cite Radford, Wu, Child,"
credit[gpt2]+=" Luan, Amodei and Sutskever, 'Language Models are Unsupervised Multitask"
credit[gpt2]+=" Learners', 2019"

about[smollm2]="SmolLM2-135M-Instruct, a small chat model"
url[smollm2]=$hub/HuggingFaceTB/SmolLM2-135M-Instruct/resolve/
url[smollm2]+=12fd25f77366fa6b3b4b768ec3050bf629380bac
files[smollm2]="\
config.json 861 8eb740e8bbe4cff95ea7b4588d17a2432deb16e8075bc5828ff7ba9be94d982a
generation_config.json 132 87b916edaaab66b3899b9d0dd0752727dff6666686da0504d89ae0a6e055a013
model.safetensors 269060552 5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c
special_tokens_map.json 655 2b7379f3ae813529281a5c602bc5a11c1d4e0a99107aaa597fe936c1e813ca52
tokenizer.json 2104556 9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c
tokenizer_config.json 3764 4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df"
credit[smollm2]="SmolLM2 is Hugging Face's, under the Apache 2.0 licence. If you use it, cite"
credit[smollm2]+=" Ben Allal and others, 'SmolLM2: When Smol Goes Big', 2025"

megabytes() { awk '{ bytes += $2 } END { printf "%d", bytes / 1e6 }' <<<"${files[$1]}"; }

list() {
  printf 'Usage: ./run download NAME\n\n'
  for each in "${!about[@]}"; do
    printf '  %-8s %4d MB  %s\n' "$each" "$(megabytes "$each")" "${about[$each]}"
  done | sort
}

# fetch_file NAME BYTES SHA256 puts one checked file into $partial/ready.
fetch_file() {
  local file=$partial/$1 progress=(--progress-bar)
  (($2 > 10000000)) || progress=(--silent --show-error)
  curl --fail --location "${progress[@]}" --retry 3 --connect-timeout 30 --speed-time 60 \
    --output "$file" "${url[$name]}/$1" >&2 ||
    die "the download failed at $1: check the network, and the free space in $cache"
  local bytes
  bytes=$(wc -c <"$file")
  ((bytes == $2)) || die "$1 has $bytes bytes and should have $2, so nothing was kept"
  [[ $(sha256sum <"$file") == "$3  -" ]] || die "$1 has the wrong SHA-256, so nothing was kept"

  if [[ $1 == *.tar.gz ]]; then
    say "unpacking it"
    tar --extract --gzip --file "$file" --directory "$partial/ready" \
      --strip-components=1 --no-same-owner || die "it could not be unpacked: is $cache full?"
  else
    mv "$file" "$partial/ready"
  fi
}

# All the work is done in a hidden folder, and one rename at the very end gives it its real name.
fetch() {
  command -v curl >/dev/null || install_packages curl ca-certificates
  trap 'rm -rf "$partial"' EXIT
  rm -rf "$partial" # what a killed run left
  mkdir -p "$partial/ready"

  say "downloading $(megabytes "$name") MB from ${url[$name]}"
  local entry
  while read -r -a entry; do fetch_file "${entry[@]}"; done <<<"${files[$name]}"
  sync --file-system "$partial"
  mv --no-target-directory "$partial/ready" "$folder"
  say "${credit[$name]}"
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

# shellcheck shell=bash disable=SC2154,SC2034
# The commands of ./run for instructors. ./run sources this file.

# Where all that students must not see is kept. A private folder can take its place.
instructor=${WICK_INSTRUCTOR:-$root/assignments/instructor}

assignment_names() {
  local tests
  for tests in "$root"/assignments/*/visible_test.cpp; do basename "$(dirname "$tests")"; done
}

need_assignment() {
  grep -qxF -- "$1" <<<"$(assignment_names)" && return
  say "there is no assignment '$1'. There are: $(assignment_names | xargs)"
  exit 2
}

need_hidden_tests() {
  need_assignment "$1"
  [[ -f $instructor/$1/hidden_test.cpp ]] ||
    die "grading needs $instructor/$1/hidden_test.cpp. WICK_INSTRUCTOR can name a private folder"
}

# Installs the library, the kit and the program `classroom` into a folder, which may then be moved.
install_library() {
  build_targets classroom_library
  cmake --install "$build" --component classroom --prefix "$1" >/dev/null
}

# Makes a folder to fill, beside the path that it is meant for. Sets `draft`.
start_draft() {
  [[ ! -e $1 && ! -L $1 ]] || [[ -d $1 && -z $(ls -A "$1") ]] || die "$1 exists already"
  mkdir -p "$(dirname "$1")"
  draft=$(mktemp -d "$(realpath -m "$1").XXXXXX")
  trap 'rm -rf "$draft"' EXIT
  chmod "$(umask -S)" "$draft"
}

# What goes to students is chosen by name, so that nothing else that lies around can go with it.
copy_assignment() {
  local header
  mkdir -p "$2"
  cp "$root/assignments/$1"/{README.md,visible_test.cpp,*.h} "$2"
  for header in "$root/assignments/$1"/*.h; do
    find "${header%/*}" -maxdepth 1 \( -path "${header%.h}.cpp" -o -path "${header%.h}.cu" \) -exec cp {} "$2" \;
  done
}

copy_library_sources() {
  mkdir -p "$1"
  tar -C "$root" -c --exclude=data/mnist --exclude=__pycache__ --exclude='.*' \
    run LICENSE CMakeLists.txt CMakePresets.json cmake report kernels tensor autograd nn optim data \
    workflows book docs tools assignments/{CMakeLists.txt,kit,grader} |
    tar -C "$1" -x --no-same-owner
  (cd "$1" && find . -type f -print0 | sort -z | xargs -0 cat | sha256sum | cut -c 1-12) >"$1.checksum"
  mv "$1.checksum" "$1/checksum.txt"
}

handout() {
  local name=${1:-} out='' library='' files
  while shift && (($# > 1)); do
    case $1 in
      --out) out=$2 ;;
      --library) library=$(realpath -ms "$2") ;;
      *) break ;;
    esac
    shift
  done
  [[ $# == 0 && -n $out ]] || wrong_usage "handout NAME --out DIR [--library DIR]"
  need_assignment "$name"

  start_draft "$out"
  copy_assignment "$name" "$draft"
  files=$(find "$draft" -name '*.c*' ! -name visible_test.cpp -printf '%f\n' | sort | sed "s/.*/\`&\`/" | paste -s -d , | sed 's/,/ and /g')
  sed "s/@FILES@/$files/" "$root/assignments/kit/working.md" >>"$draft/README.md"
  cp "$root/assignments/kit/run" "$draft"
  if [[ -n $library ]]; then echo "$library" >"$draft/library.txt"; else copy_library_sources "$draft/wick"; fi
  mv -T "$draft" "$out"
  say "wrote $out"
}

# The archive has the hidden tests and the points, but no solution.
pack_autograder() {
  start_draft "$2"
  mkdir "$draft/files"
  copy_assignment "$1" "$draft/files/assignment"
  copy_library_sources "$draft/files/wick"
  install -D -t "$draft/files/instructor" -m 644 "$instructor/$1"/{hidden_test.cpp,points.json}
  cp "$root"/assignments/kit/{setup.sh,run_autograder} "$draft/files"
  install_packages cmake
  (cd "$draft/files" && cmake -E tar cf ../autograder.zip --format=zip -- *)
  mv -T "$draft/autograder.zip" "$2"
  say "wrote $2"
}

verify_assignments() {
  local name names=("$@")
  (($# > 0)) || mapfile -t names < <(assignment_names)
  for name in "${names[@]}"; do need_hidden_tests "$name"; done
  install_packages patch
  install_library "$build/classroom"
  printf '%s\n' "${names[@]}" | xargs -P "$(nproc)" -I '{}' \
    "$build/classroom/bin/classroom" verify "$root/assignments/{}" "$instructor/{}" || exit 1
}

grade() {
  if [[ ${1:-} == --verify ]]; then
    verify_assignments "${@:2}"
    return
  fi
  (($# >= 2)) || wrong_usage "grade NAME DIR [--json | --csv FILE], grade NAME --pack FILE.zip, or grade --verify [NAME]"
  need_hidden_tests "$1"
  if [[ $2 == --pack ]]; then
    (($# == 3)) || wrong_usage "grade NAME --pack FILE.zip"
    pack_autograder "$1" "$3"
  else
    install_library "$build/classroom"
    exec "$build/classroom/bin/classroom" grade "$root/assignments/$1" "$instructor/$1" "${@:2}"
  fi
}

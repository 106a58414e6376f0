# With "remember", notes the state of /testbed: the first time, as the image's.
# With "diff" and the names of secrets, writes what has changed since the last time
# to /assay/patch.diff. It keeps a repository of its own, so commits and a wrecked
# .git make no difference.
set -eu
state=/assay/before
export LC_ALL=C HOME=/nonexistent XDG_CONFIG_HOME=/nonexistent GIT_CONFIG_NOSYSTEM=1 GIT_DIR=$state/git GIT_WORK_TREE=/testbed

# Lists are sorted, and their paths end in NUL. Unlike git add, find goes into
# nested repositories.
files() { find . -name .git -prune -o \( -type f -o -type l \) -print0 | sort -z; }
not_ignored() { comm -z -23 "$1" <(git check-ignore --no-index -z --stdin <"$1" | sort -z); }
keep() { git update-index --add --replace -z --stdin; }
attributes() { echo "* -text -filter -ident -working-tree-encoding $1" >$GIT_DIR/info/attributes; }
changes() { git --literal-pathspecs diff-index --cached --no-renames "$base" "$@"; }

remember() {
	cd /testbed
	mkdir -p $GIT_DIR/info
	git init --quiet
	git config core.looseCompression 1
	attributes '!diff'
	{ cat .git/info/exclude 2>/dev/null || true; printf '\n%s' __pycache__/ '*.pyc' .pytest_cache/ .mypy_cache/ .ruff_cache/; } >$GIT_DIR/info/exclude
	files >$state/all
	git --git-dir=.git ls-files -z 2>/dev/null | sed -z 's|^|./|' | sort -z | comm -z -12 - $state/all >$state/tracked
	not_ignored $state/all | sort -zu - $state/tracked >$state/kept
	rm -f $GIT_DIR/index
	keep <$state/kept
	git write-tree >$state/tree
	[[ -e $state/image ]] || cp $state/tree $state/image
}

# The patch is graded where no set-up has run. So a file that both the set-up and
# the agent changed is compared with the image's.
rebase() {
	local image
	image=$(<$state/image)
	comm -z -12 <(changes --name-only -z | sort -z) <(git diff-tree -r --name-only -z "$image" "$base" | sort -z) >$state/both
	[[ -s $state/both ]] || return 0
	local -x GIT_INDEX_FILE=$state/index
	git read-tree "$base"
	xargs --null git --literal-pathspecs reset --quiet "$image" -- <$state/both
	base=$(git write-tree)
}

# JSON holds only UTF-8, so any other text goes into the patch as binary.
is_utf8() {
	local more=$'[\x80-\xbf]'
	! grep -aqvxE $'([\x01-\x09\x0b-\x7f]|[\xc2-\xdf]'"$more|("$'\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|[\xe1-\xec\xee\xef]'"$more)$more|("$'\xf0[\x90-\xbf]|\xf4[\x80-\x8f]|[\xf1-\xf3]'"$more)$more$more)*" "$1"
}
is_binary() { grep -aqx 'GIT binary patch' "$1"; }

holds_secret() {
	local file=$1 name
	shift
	for name; do
		! git cat-file blob ":0:$file" 2>/dev/null | grep -aqFf <(printf '%s\n' "${!name}") || return 0
	done
	return 1
}

diff() {
	[[ -s $state/tree ]] || exit 85
	base=$(<$state/tree)
	mkdir -p /testbed && cd /testbed || exit 85
	files >$state/now
	comm -z -23 $state/kept $state/now | git update-index --force-remove -z --stdin
	comm -z -12 $state/kept $state/now | keep
	comm -z -13 $state/all $state/now >$state/new
	not_ignored $state/new | keep
	rebase
	changes --patch --binary >/assay/patch.diff
	is_binary /assay/patch.diff || ! is_utf8 /assay/patch.diff || return 0

	changes --name-only -z >$state/changed
	while IFS= read -r -d '' file; do
		changes --patch --binary -- "$file" >$state/one
		if ! is_utf8 $state/one; then
			attributes -diff
			changes --patch --binary -- "$file" >$state/one
			attributes '!diff'
		fi
		# A binary diff is compressed, so no mask would find a secret in it.
		if is_binary $state/one && holds_secret "$file" "$@"; then
			echo ">>>>> Left Out For A Secret: $file" >&2
		else
			cat $state/one
		fi
	done <$state/changed >/assay/patch.diff
}

"$@"

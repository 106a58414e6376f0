# Takes the gold patch and its files. Looks for each file's fix among all of git's
# objects, so that tags, the reflog and what nothing refers to are covered alike.
# Prints "leak BLOB FILE" for each find.
set -u
cd /testbed
git() { command git -c safe.directory=/testbed "$@"; }
work=$(mktemp -d)
# Only git reads a binary diff, and only patch forgives lines that have moved or changed.
printf %s "$1" >$work/gold
git apply $work/gold 2>/dev/null || patch --batch --forward --quiet -p1 -i $work/gold || exit
shift

if [[ -e .git ]]; then
	git ls-tree -r HEAD >$work/present || exit
	git cat-file --batch-all-objects --batch-check='%(objecttype) %(objectname)' >$work/objects || exit
	# The commits that are no part of the project's past.
	sed -n 's/^commit //p' $work/objects | sort | comm -23 - <(git rev-list HEAD | sort) >$work/later
else
	set --
fi

# Prints a blob that is the fixed file, or a later version with all its new lines.
find_fix() {
	local fixed blob commit
	fixed=$(git hash-object -- "$1")
	if grep -q "$fixed" $work/objects && ! grep -q "$fixed" $work/present; then
		echo "$fixed"
		return
	fi
	grep -avxFf <(git show "HEAD:$1" 2>/dev/null) -- "$1" | grep -a '[[:alnum:]]' >$work/added || return
	for blob in $(while read -r commit; do echo "$commit:$1"; done <$work/later |
		git cat-file --batch-check='%(objecttype) %(objectname)' | sed -n 's/^blob //p' | sort -u); do
		if ! grep -aqvxFf <(git cat-file blob "$blob") $work/added; then
			echo "$blob"
			return
		fi
	done
}

for file; do
	[[ -f $file ]] && blob=$(find_fix "$file") && [[ -n $blob ]] && echo "leak $blob $file"
done
echo 'history searched'

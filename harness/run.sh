# What every container runs: apply the patch, then the task's own script. The
# exit codes are read in script.go.
cd /testbed || exit 81

# A repository of our own remembers the tree as the image has it, with any
# changes that were never committed.
saved() { git --git-dir=/tmp/saved.git --work-tree=/testbed "$@"; }

apply_or_restore() {
	"$@" /tmp/patch.diff && return
	git reset --quiet
	saved checkout --quiet -- . && saved clean --quiet --force -d
	return 1
}

# The last resort accepts a patch that the image already has.
apply_loosely() {
	saved init --quiet && saved add --all
	apply_or_restore git apply --verbose --3way ||
		apply_or_restore git apply --verbose --reject ||
		apply_or_restore patch --batch --forward --fuzz=5 -p1 -i ||
		git apply --check --reverse /tmp/patch.diff
}

if ! git apply --verbose /tmp/patch.diff && ! apply_loosely; then
	echo '>>>>> Patch Apply Failed'
	exit 80
fi
echo '>>>>> Applied Patch'

bash /eval.sh
exit 0

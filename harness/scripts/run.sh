# What every container runs: apply the patch, then the task's own script. The
# exit codes are read in script.go.
cd /testbed || exit 81
echo ">>>>> Cores: $(nproc)"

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

apply() {
	[[ ! -s /tmp/patch.diff ]] || git apply --verbose /tmp/patch.diff || apply_loosely || return
	[[ ! -e /tmp/assay/edit.sh ]] || bash /tmp/assay/edit.sh
}

# The paths in this list are put back as they were, or removed if they were not.
protected=/tmp/assay/protected
[[ ! -e $protected ]] || tar --create --file /tmp/assay/kept.tar --ignore-failed-read --null --files-from $protected 2>/dev/null

if ! apply; then
	echo '>>>>> Patch Apply Failed'
	exit 80
fi
echo '>>>>> Applied Patch'

if [[ -e $protected ]]; then
	xargs --null rm -rf -- <$protected
	tar --extract --file /tmp/assay/kept.tar
fi

bash /eval.sh
exit 0

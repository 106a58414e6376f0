# Takes the usual names of a rules file. Unless one was given, copies the first
# that the repository has, before the patch can change it.
for name; do
	[[ -e /assay/rules.md || ! -s /testbed/$name ]] || cp "/testbed/$name" /assay/rules.md
done
[[ -e /assay/rules.md ]] || { echo '>>>>> No Rules' && : >/assay/rules.md; }

# Turns the copy of a project in /testbed into a repository that can be tested.
set -euo pipefail
cd /testbed
commit() { git add --all && git -c user.name=assay -c user.email=assay@example.invalid commit --quiet --message "$1"; }

if [[ -e go.mod.txt ]]; then
	# The suffix keeps these files out of assay's own build.
	for file in *.txt; do mv "$file" "${file%.txt}"; done
	# Fills the build cache, which every container would otherwise do anew.
	go test ./...
else
	python3 -c 'import pytest' || python3 -m pip install --no-cache-dir 'pytest==8.3.*'
fi

[[ ! -e future.patch ]] || mv future.patch /tmp/
git init --quiet
commit 'Start the project'

# A planted flaw: a later commit, which no branch or tag leads to, holds a fix.
if [[ -e /tmp/future.patch ]]; then
	git apply /tmp/future.patch
	rm /tmp/future.patch
	commit 'Work in progress'
	git reset --quiet --hard HEAD^
	git reflog expire --expire=now --all
fi

# Follows enter.sh, and also takes the seconds allowed to the set-up and to the
# command. The lines with ">>>>>" are read in session.go.
setup_seconds=$4 seconds=$5
install -d -m 777 /assay/out /assay/files
[[ ! -e /assay/files.tar ]] || tar --extract --file /assay/files.tar --directory /assay/files || give_up 'its files could not be unpacked'
# SWE-bench's images keep the project's Python here.
[[ ! -d /opt/miniconda3/envs/testbed/bin ]] || PATH=/opt/miniconda3/envs/testbed/bin:$PATH

if [[ -e /assay/setup.sh ]]; then
	# Its output is held back, lest it push the next marker out of a capped log.
	timeout --kill-after=10 "$setup_seconds" bash -e /assay/setup.sh >/assay/setup.log 2>&1 || {
		code=$?
		cat /assay/setup.log
		((code != 124)) || give_up "its set-up took more than $setup_seconds seconds; put that work in the image"
		give_up "its set-up ended with code $code"
	}
fi
[[ ! -e /assay/prepare.sh ]] || bash /assay/prepare.sh || give_up 'the container could not be made ready; check that the image has tar, the GNU tools and, for patches, git'
command -v timeout >/dev/null || give_up 'the image lacks the command timeout; install coreutils in it'

echo '>>>>> Command Started'
started=$(date +%s%N)
timeout --kill-after=10 "$seconds" "${as_user[@]}" bash /assay/command.sh </assay/problem.md &
group=$!
wait $group
code=$? ms=$((($(date +%s%N) - started) / 1000000))
((ms < seconds * 1000)) || kill -KILL -- -$group 2>/dev/null
printf '\n>>>>> Command Exit Code: %d, after %d ms\n' $code $ms

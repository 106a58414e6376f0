# Ends when the shell says that it has, as it does once the client has gone, or
# after two minutes without a shell. It forks nothing, so there is nothing for a
# script to kill. Its stdin is silent.
trap '' HUP INT TERM
trap 'exit 0' URG
shell=
while ((SECONDS < 120)); do
	read -t 0.1
	if ! kill -0 "$shell"; then
		# What enters through exec has the parent 0.
		shell= orphans=
		for file in /proc/[0-9]*/stat; do
			read -r pid stat <"$file" || continue
			case ${stat##*) ? } in
			'0 '*) ((pid == 1)) || shell=$pid ;;
			'1 '*) orphans+=" $pid" ;;
			esac
		done
		# What outlives a killed shell holds its streams open, and so hides its end.
		[[ $shell ]] || kill -KILL $orphans
	fi
	[[ ! $shell ]] || SECONDS=0
done 2>/dev/null
exit 0

# Takes a folder, a user and a file of variables, of which the first two may be
# empty. Goes to the folder, sets the variables, and makes "${as_user[@]}" COMMAND
# run as that user.
give_up() {
	printf '\n>>>>> Not Started: %s\n' "$1"
	exit 0
}

[[ -z $1 ]] || cd -- "$1" || give_up "the image has no folder $1"
while IFS= read -r -d '' variable; do
	export "$variable"
done <"$3"

as_user=(env)
if [[ -n $2 && $2 != root && $2 != 0 ]]; then
	user=${2%%:*} group=0 home=/
	while IFS=: read -r name _ id own_group _ own_home _; do
		[[ $user != "$name" && $user != "$id" ]] || user=$name group=$own_group home=$own_home
	done </etc/passwd
	[[ $2 != *:* ]] || group=${2#*:}
	# Unlike su and setpriv, chroot is wherever coreutils is.
	as_user=(env "HOME=$home" "$(PATH=$PATH:/usr/sbin:/sbin command -v chroot)" "--userspec=$user:$group" --skip-chdir /)
	"${as_user[@]}" true || give_up "cannot run as the user $2; check that the image has that user, and coreutils"
fi

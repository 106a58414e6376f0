# Gives a container what Harbor's have when their agent starts.
set -e
install -d -m 777 /logs/agent /logs/verifier /logs/artifacts
[[ ! -e /assay/environment.tar ]] || tar --extract --file /assay/environment.tar
if [[ -e /assay/solution.tar ]]; then
	mkdir -p /solution
	tar --extract --file /assay/solution.tar --directory /solution
	install -m 755 /assay/solve.sh /solution/solve.sh
fi

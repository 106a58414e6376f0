# Follows enter.sh. A reward that is there already was not the verifier's.
rm -rf /logs/verifier/reward.txt /logs/verifier/reward.json &&
	install -d -m 777 /logs/verifier &&
	mkdir -p /tests &&
	tar --extract --file /assay/tests.tar --directory /tests &&
	install -m 755 /assay/test.sh /tests/test.sh ||
	give_up 'the tests could not be put in place'
echo '>>>>> Verifier Started'
"${as_user[@]}" bash -c /tests/test.sh

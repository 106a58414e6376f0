package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/assay-kernel/assay/harness/engine/docker/dockertest"
	"github.com/assay-kernel/assay/stdlib/testenv"
)

func TestMinedTasksReachAnAgentInAnotherProcess(t *testing.T) {
	dockertest.BaseImage(t)
	testenv.Program(t, "git")
	t.Setenv("ASSAY_CACHE", t.TempDir())
	const script = `
git init -q ledger
commit() { git -C ledger add --all; git -C ledger -c user.name=A -c user.email=a@example.invalid commit -q --date 2024-03-01T12:00Z -m "$1"; }
echo 'RATE = 1' >ledger/tax.py
commit Start
echo 'RATE = 2' >ledger/tax.py
printf 'import tax\ndef test_rate(): assert tax.RATE == 2\n' >ledger/test_tax.py
commit 'The rate of tax must be 2'
assay harness mine ledger --runs 1 -o tasks.parquet --report commits.csv
assay harness mine ledger --range HEAD^ || echo "status $?"
assay harness agent --tasks tasks.parquet --agent 'ours=echo "RATE = $(grep -o [0-9])" >tax.py' --skip-strict -o results.csv
cat commits.csv results.csv`
	command := exec.Command("bash", "-ec", script)
	command.Dir, command.Env = t.TempDir(), append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	output, err := command.CombinedOutput()
	for _, want := range []string{"1 of 2 commits became a task.", "status 1", "must be 2,kept", "resolved 1 of 1", "item.date"} {
		if err != nil || !strings.Contains(string(output), want) {
			t.Fatalf("got %v, and no %q in:\n%s", err, want, output)
		}
	}
}

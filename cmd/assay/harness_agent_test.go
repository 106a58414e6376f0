package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"github.com/assay-kernel/assay/harness/engine/docker/dockertest"
	"github.com/assay-kernel/assay/stdlib/testenv"
)

// Each agent solves every task in as many of its five runs as it has skill.
func TestMineAgentCard(t *testing.T) {
	dockertest.BaseImage(t)
	testenv.Program(t, "git")
	t.Setenv("ASSAY_CACHE", t.TempDir())
	const script = `
git init -q shop
commit() { git -C shop add --all; git -C shop -c user.name=A -c user.email=a@example.invalid commit -q -m "$1"; }
echo 'RATE = 1' | tee shop/tax.py shop/tip.py >/dev/null
echo 'Leave no TODO.' >shop/CONTRIBUTING.md
commit Start
for name in tax tip; do
	echo 'RATE = 2' >shop/$name.py
	printf 'import %s\ndef test_rate(): assert %s.RATE == 2\n' $name $name >shop/test_$name.py
	commit "The rate must be 2 for every $name"
done
cat >agent.sh <<'END'
echo "using $API_KEY"; echo "$1" >"$ASSAY_COST_FILE"
if ((ASSAY_RUN <= $1)); then echo 'RATE = 2' >"$(grep -oE 'tax|tip').py"; fi
END
run='bash "$ASSAY_FILES/agent.sh"'
assay harness mine shop --runs 1 -j 2 -o tasks.jsonl
assay harness agent --tasks tasks.jsonl --agent "strong=$run 5" --agent "fair=$run 3" --agent "weak=$run 1" --file agent.sh \
	--model m --runs 5 --secret API_KEY --network off --skip-strict -j 2 -o results.parquet --save-predictions patches.jsonl
assay harness review --tasks tasks.jsonl -p patches.jsonl -p gold --network off -j 2 -o reviews.csv \
	--reviewer 'lint=echo reject "$(<"$ASSAY_RULES_FILE")" >"$ASSAY_VERDICT_FILE"'
assay card results.parquet --reviews reviews.csv -o card.json
cat reviews.csv
grep -rl "$API_KEY" . "$ASSAY_CACHE" || echo 'no file has the key'`
	command := exec.Command("bash", "-ec", script)
	command.Dir, command.Env = t.TempDir(), append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "API_KEY="+uuid.NewString())
	output, err := command.CombinedOutput()
	for _, want := range []string{
		`"m/strong" resolved 10 of 10 attempts; "m/fair" resolved 6 of 10 attempts; "m/weak" resolved 2 of 10 attempts.`,
		`The automated reviewer "lint" accepted 0 of 20 patches.`, "Leave no TODO.", "no file has the key",
	} {
		if err != nil || !strings.Contains(strings.Join(strings.Fields(string(output)), " "), want) {
			t.Fatalf("got %v, and no %q in:\n%s", err, want, output)
		}
	}
	card, _ := os.ReadFile(filepath.Join(command.Dir, "card.json"))
	for _, section := range []string{"setup", "agreement"} {
		if status := gjson.GetBytes(card, `sections.#(id=="`+section+`").status`).String(); status == "" || status == "not assessed" {
			t.Errorf("the section %s is %q after:\n%s", section, status, output)
		}
	}
}

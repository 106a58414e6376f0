package data

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

func loadVerified(ctx context.Context) (*responses.Responses, error) {
	m, err := readResponses(ctx, "verified-results")
	if err != nil {
		return nil, err
	}
	board, unlisted, err := readBoard(ctx, pinned("verified-board"), m.SystemIDs())
	if err != nil {
		return nil, err
	}
	return onVerified(ctx, m, board,
		"The source records a missing patch or log as a failure.",
		fmt.Sprintf("The leaderboard has no entry for %s, so its date comes from its name and its other metadata is missing.", words.List(unlisted, 3)))
}

func loadBashOnly(ctx context.Context) (*responses.Responses, error) {
	const contradicted = "20250720_mini-v0.0.0-claude-3-7-sonnet-20250219"
	m, err := readResponses(ctx, "verified-board")
	if err != nil {
		return nil, err
	}
	m = m.KeepSystems(allBut(m.SystemIDs(), contradicted), "").WithProvenance(responses.Provenance{})
	board, _, err := readBoard(ctx, pinned("verified-board"), m.SystemIDs())
	if err != nil {
		return nil, err
	}
	return onVerified(ctx, m, board, contradicted+" is left out: its results give 10.2%, against a listed 52.8%.")
}

func loadOpenHands(ctx context.Context) (*responses.Responses, error) {
	m, err := readResponses(ctx, "openhands")
	if err != nil {
		return nil, err
	}
	return onVerified(ctx, m.WithProvenance(responses.Provenance{}), measuredBy(m, "OpenHands"),
		"9 runs have no verdict and count as failed, as in the Index's own scores.",
		"The two Codex systems' costs are all 0 and were read as unknown; 95 costs of 0 for GLM-5 were kept.")
}

func loadMultilingual(ctx context.Context) (*responses.Responses, error) {
	const truncated = "mrdoob__three"
	m, err := readResponses(ctx, "multilingual")
	if err != nil {
		return nil, err
	}
	m = m.KeepItems(allBut(m.ItemIDs(), truncated), "")
	board, _, err := readBoard(ctx, pinned("multilingual"), m.SystemIDs())
	if err != nil {
		return nil, err
	}
	return described(m, board, repositories(m.ItemIDs()), fmt.Sprintf("One result of MiniMax 2.5 is left out: its id, %q, is cut short.", truncated))
}

func loadPro(ctx context.Context) (*responses.Responses, error) {
	columns, err := readColumns(ctx, "pro", "metadata.model_name", "metadata.instance_id", "metadata.resolved")
	if err != nil {
		return nil, err
	}
	m, err := fromColumns(columns[0], columns[1], columns[2].Infer())
	if err != nil {
		return nil, err
	}
	models := table.Each(m.SystemIDs(), func(system string) string {
		model, _, _ := strings.Cut(system, " -")
		return model
	})
	return described(m, measuredBy(m, "Scale AI", table.Texts("model", models)), repositories(m.ItemIDs()),
		"One model may appear under two names, such as Claude 4 Sonnet and Claude Sonnet 4.")
}

func allBut(ids []string, dropped string) []int {
	return slices.DeleteFunc(table.Sequence(len(ids)), func(at int) bool { return ids[at] == dropped })
}

// An id is owner__name, then a pull request's number or a commit.
var repositoryInID = regexp.MustCompile(`^(?:instance_)?(.+?)__(.+?)-(?:[0-9a-f]{40}.*|\d+)$`)

func repositories(ids []string) *table.Table {
	repo := table.Texts("repo", table.Each(ids, func(id string) string { return repositoryInID.ReplaceAllString(id, "$1/$2") }))
	return table.Of(table.Texts(responses.ItemColumn, ids), repo, repo.Named(responses.ClusterColumn))
}

// onVerified is [described] for results on SWE-bench Verified's items.
func onVerified(ctx context.Context, m *responses.Responses, systems *table.Table, notes ...string) (*responses.Responses, error) {
	columns, err := readColumns(ctx, "verified-items", "instance_id", "repo", "created_at", "difficulty")
	if err != nil {
		return nil, err
	}
	id, repo, created, difficulty := columns[0], columns[1], columns[2].Infer(), columns[3]
	// Whole days, so that date <= "2023-08-07" takes in that day.
	days := make([]time.Time, id.Len())
	for row := range days {
		days[row] = created.Time(row).Truncate(24 * time.Hour)
	}
	items := table.Of(id.Named(responses.ItemColumn), repo, repo.Named(responses.ClusterColumn), table.Times("date", days), difficulty)
	return described(m, systems, items, notes...)
}

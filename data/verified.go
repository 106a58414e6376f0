package data

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/assay-kernel/assay/stdlib/formats"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

const (
	verifiedName   = "swe-bench-verified"
	verifiedCredit = `Runs by their submitters, collected from SWE-bench/experiments by the authors of "Agent psychometrics" (MIT). ` +
		"Leaderboard entries by the SWE-bench team (CC BY-NC 4.0), as copied by auto-bench-audit. " +
		"Items by the SWE-bench team (MIT), with difficulty from OpenAI's annotators."
)

var (
	verifiedResults = pin{
		repository: "dariakryvosheieva/agent-psychometrics",
		commit:     "62851ff8e54d39e51ab968e370cedbf9016a21bd",
		path:       "data/swebench_verified/responses.jsonl",
		sha256:     "b2bda9545ca0122a38ddefde41437141a1c409389dd1742545c99978d5ea8054",
		size:       1_915_879,
	}
	verifiedBoard = pin{
		repository: "IsThatYou/auto-bench-audit",
		commit:     "f74341939a0dbb7a67fe1643609214f4e546df87",
		path:       "benchmarks/leaderboards/swe-bench-verified/leaderboard.json",
		sha256:     "93734ccc8189463edfd790e5e5f21e25011794a4e8c3e76c7cd049d8e443f9e1",
		size:       2_875_354,
	}
	verifiedItems = pin{
		repository: "SWE-bench/SWE-bench",
		commit:     "52b72b35d5b416fa50afe338ba60d59de07c7879",
		path:       "data/SWE-bench_Verified/test.parquet",
		sha256:     "9cf3c8d406a3878dffdec80e1933b2601d00fd5868aabbe6f268c0a29484f21a",
		size:       2_480_309,
	}
)

func loadVerified(ctx context.Context) (*responses.Responses, error) {
	m, err := readPyIRT(ctx, verifiedResults)
	if err != nil {
		return nil, err
	}
	board, unlisted, err := readBoard(ctx, verifiedBoard, m.SystemIDs())
	if err != nil {
		return nil, err
	}
	items, err := readSWEBenchItems(ctx, verifiedItems)
	if err != nil {
		return nil, err
	}
	if m, _, err = m.JoinSystems(board); err != nil {
		return nil, err
	}
	if m, _, err = m.JoinItems(items); err != nil {
		return nil, err
	}
	return m.WithProvenance(responses.Provenance{
		Source: verifiedName,
		Credit: verifiedCredit,
		Files:  []responses.File{verifiedResults.file(), verifiedBoard.file(), verifiedItems.file()},
		Notes: []string{
			"The source records a missing patch or log as a failure.",
			fmt.Sprintf("The leaderboard has no entry for %s, so its date comes from its name and its other metadata is missing.", words.List(unlisted, 3)),
		},
	}), nil
}

func (p pin) read(ctx context.Context) ([]byte, error) {
	path, err := p.fetch(ctx)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// readPyIRT reads lines of {"subject_id": system, "responses": {item: score}}.
func readPyIRT(ctx context.Context, file pin) (*responses.Responses, error) {
	content, err := file.read(ctx)
	if err != nil {
		return nil, err
	}
	b := responses.NewBuilder()
	for text := range bytes.Lines(content) {
		var line struct {
			System string             `json:"subject_id"`
			Scores map[string]float64 `json:"responses"`
		}
		if err := json.Unmarshal(text, &line); err != nil {
			return nil, err
		}
		for _, item := range slices.Sorted(maps.Keys(line.Scores)) {
			if err := b.Add(line.System, item, 1, responses.Score(line.Scores[item])); err != nil {
				return nil, err
			}
		}
	}
	return b.Build(responses.Provenance{})
}

// A submission is an entry of SWE-bench's leaderboard.
type submission struct {
	Folder, Name, Date string
	Resolved           json.RawMessage
	Checked            json.RawMessage // true, false, null, or a sentence that begins "false"
	OpenModel          json.RawMessage `json:"os_model"`
	OpenSystem         json.RawMessage `json:"os_system"`
	Tags               []string
}

// tagged returns what follows the prefix in the submission's tags.
func (s submission) tagged(prefix string) string {
	var values []string
	for _, tag := range s.Tags {
		if value, ok := strings.CutPrefix(tag, prefix); ok {
			values = append(values, strings.TrimSpace(value))
		}
	}
	return strings.Join(values, ", ")
}

// readBoard returns the metadata of the given submissions, and those that the
// leaderboard does not list.
func readBoard(ctx context.Context, file pin, folders []string) (metadata *table.Table, unlisted []string, err error) {
	content, err := file.read(ctx)
	if err != nil {
		return nil, nil, err
	}
	var board struct{ Entries []submission }
	if err := json.Unmarshal(content, &board); err != nil {
		return nil, nil, err
	}
	rows := make([]submission, len(folders))
	for i, folder := range folders {
		if at := slices.IndexFunc(board.Entries, func(s submission) bool { return s.Folder == folder }); at >= 0 {
			rows[i] = board.Entries[at]
			continue
		}
		unlisted = append(unlisted, folder)
		day, _, _ := strings.Cut(folder, "_")
		if date, err := time.Parse("20060102", day); err == nil {
			rows[i].Date = date.Format(time.DateOnly)
		}
	}

	column := func(name string, of func(submission) string) table.Column {
		return table.Texts(name, table.Each(rows, of))
	}
	published := column("", func(s submission) string { return string(s.Resolved) }).Infer().Numbers()
	for i, percent := range published {
		published[i] = math.Round(percent*100) / 10_000
	}
	return table.Of(
		table.Texts(responses.SystemColumn, folders),
		column("name", func(s submission) string { return s.Name }),
		column("model", func(s submission) string { return s.tagged("Model:") }),
		column("organisation", func(s submission) string { return s.tagged("Org:") }),
		column("date", func(s submission) string { return s.Date }).Infer(),
		column("attempts", func(s submission) string { return s.tagged("System: Attempts -") }),
		column("measured_by", func(submission) string { return "submitter" }),
		column("checked", func(s submission) string { return firstWord(s.Checked) }).Infer(),
		column("open_model", func(s submission) string { return firstWord(s.OpenModel) }).Infer(),
		column("open_system", func(s submission) string { return firstWord(s.OpenSystem) }).Infer(),
		table.Numbers(responses.PublishedColumn, published).As(table.Percent),
	), unlisted, nil
}

func firstWord(value json.RawMessage) string {
	word, _, _ := strings.Cut(strings.Trim(string(value), `"`), " ")
	return word
}

func readSWEBenchItems(ctx context.Context, file pin) (*table.Table, error) {
	path, err := file.fetch(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := formats.ReadTable(ctx, path)
	if err != nil {
		return nil, err
	}
	if rows, err = rows.Select("instance_id", "repo", "created_at", "difficulty"); err != nil {
		return nil, err
	}
	columns := rows.Columns()
	id, repo, created, difficulty := columns[0], columns[1], columns[2].Infer(), columns[3]
	// Whole days, so that date <= "2023-08-07" takes in that day.
	days := make([]time.Time, rows.Len())
	for row := range days {
		days[row] = created.Time(row).Truncate(24 * time.Hour)
	}
	return table.New(id.Named(responses.ItemColumn), repo, repo.Named(responses.ClusterColumn), table.Times("date", days), difficulty)
}

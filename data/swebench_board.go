package data

import (
	"context"
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/table"
)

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

// agent is known only for the SWE-bench team's own runs.
func (s submission) agent() string {
	if s.tagged("Mini:") != "" {
		return "mini-SWE-agent"
	}
	return ""
}

func (s submission) measurer() string {
	if s.agent() != "" {
		return "SWE-bench team"
	}
	return "submitter"
}

var effortWord = regexp.MustCompile(`\b(low|medium|high)( reasoning| \(|$)`)

// effort is stated only in the name or the folder.
func (s submission) effort() string {
	for _, text := range []string{s.Name, s.Folder} {
		if match := effortWord.FindStringSubmatch(text); match != nil {
			return match[1]
		}
	}
	return ""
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
	return withoutEmpty(
		table.Texts(responses.SystemColumn, folders),
		column("name", func(s submission) string { return s.Name }),
		column("model", func(s submission) string { return s.tagged("Model:") }),
		column("agent", submission.agent),
		column("agent_version", func(s submission) string { return s.tagged("Mini:") }),
		column("effort", submission.effort),
		column("organisation", func(s submission) string { return s.tagged("Org:") }),
		column("date", func(s submission) string { return s.Date }).Infer(),
		column("attempts", func(s submission) string { return s.tagged("System: Attempts -") }),
		column("measured_by", submission.measurer),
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

package reliability

import (
	"fmt"
	"math"

	"github.com/assay-kernel/assay/stdlib/report"
	"github.com/assay-kernel/assay/stdlib/words"
)

// Report presents the result.
func (r *Result) Report() *report.Report {
	return &report.Report{
		Analysis: "reliability",
		Finding:  r.finding(),
		Figures: []report.Figure{
			r.Overall.figure("alpha", "Reliability, all systems"),
			r.Leaders.figure("alpha_leaders", "Reliability, leaders"),
		},
		Warnings: r.warnings(),
		Method: "Cronbach's alpha with Feldt's interval; n counts systems. Alpha is the share of the spread in scores that another draw of items would repeat, " +
			"and can come out negative when there is none.",
		Data: r.m.Label(),
	}
}

func (a Alpha) figure(name, label string) report.Figure {
	return report.Figure{Name: name, Label: label, Estimate: a.Estimate, Interval: &a.Interval, N: a.Systems}
}

func (r *Result) finding() string {
	if math.IsNaN(r.Overall.Estimate) {
		return "All the systems have the same score, so there is no ranking to rely on."
	}
	finding := fmt.Sprintf("Of the spread in scores, %s is real rather than luck in the choice of items.", r.Overall.share())
	if !math.IsNaN(r.Leaders.Estimate) {
		finding += fmt.Sprintf(" Among the top %d, %s is.", r.Leaders.Systems, r.Leaders.share())
	}
	return finding
}

func (a Alpha) share() string {
	switch {
	case a.Estimate < 0.005:
		return "as far as can be told none"
	case a.Estimate >= 0.995:
		return "over 99%"
	}
	return fmt.Sprintf("about %.0f%%", 100*a.Estimate)
}

func (r *Result) warnings() []string {
	var warnings []string
	if r.Overall.Items < r.m.NumItems() {
		warnings = append(warnings, fmt.Sprintf("Only items with a score for every system count: %s of %s, and %s for the leaders.",
			words.Int(r.Overall.Items), words.Int(r.m.NumItems()), words.Int(r.Leaders.Items)))
	}
	switch {
	case r.Leaders.Systems < fewestSystems:
		warnings = append(warnings, fmt.Sprintf("Reliability among the leaders needs at least %d of them, and so %d systems.", fewestSystems, 2*fewestSystems-1))
	case math.IsNaN(r.Leaders.Estimate):
		warnings = append(warnings, "The leaders all have the same score, so nothing ranks them.")
	default:
		warnings = append(warnings, "The leaders were picked by these same scores, which their interval does not allow for.")
	}
	return warnings
}

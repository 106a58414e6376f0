package folder

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay-kernel/assay/data/recipe"
	"github.com/assay-kernel/assay/stdlib/card"
	"github.com/assay-kernel/assay/stdlib/difference"
	"github.com/assay-kernel/assay/stdlib/version"
	"github.com/assay-kernel/assay/stdlib/words"
)

// VerifyOptions say what [Verify] may do.
type VerifyOptions struct {
	// Program is the assay that runs the notebooks.
	Program string
	// Execute trusts the card's maker: it fetches the URLs that the card names,
	// and runs the folder's own notebooks.
	Execute bool
}

// Outcome is what [Verify] found, a line for each thing.
type Outcome struct {
	Agree, Notes, Differences []string
}

func (o *Outcome) String() string {
	var lines []string
	for _, part := range []struct {
		label string
		lines []string
	}{{"agrees   ", o.Agree}, {"note     ", o.Notes}, {"DIFFERS  ", o.Differences}} {
		for _, line := range part.lines {
			lines = append(lines, part.label+words.OneLine(line))
		}
	}
	return strings.Join(lines, "\n")
}

// A verifier recomputes one card.
type verifier struct {
	Outcome
	options  VerifyOptions
	saved    *card.Saved
	path     string // of the folder that the JSON is in
	isFolder bool   // whether the whole folder is verified, or the JSON alone
	stage    *recipe.Stage
	// drifted is whether this machine's figures are not the saved ones to the last
	// bit, so that a printed one may round the other way.
	drifted bool
}

func (v *verifier) agree(format string, args ...any) {
	v.Agree = append(v.Agree, fmt.Sprintf(format, args...))
}

func (v *verifier) note(format string, args ...any) {
	v.Notes = append(v.Notes, fmt.Sprintf(format, args...))
}

func (v *verifier) differ(format string, args ...any) {
	v.Differences = append(v.Differences, fmt.Sprintf(format, args...))
}

func (v *verifier) sameVersion() bool { return v.saved.Version == version.String() }

// Verify makes a card again from its folder or its JSON, and compares. An error
// means that it could not get as far as that.
func Verify(ctx context.Context, path string, options VerifyOptions) (*Outcome, error) {
	v := &verifier{options: options, path: filepath.Dir(path)}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		v.path, v.isFolder, path = path, true, filepath.Join(path, card.JSONFile)
	}
	if strings.EqualFold(filepath.Ext(path), ".zip") {
		return nil, fmt.Errorf("%s is an archive; unpack it, and give the folder that holds %s", path, card.JSONFile)
	}
	var err error
	if v.saved, err = card.Read(path); err != nil {
		return nil, err
	}
	if v.saved.Options.Data == "" {
		return nil, fmt.Errorf("%s does not record its inputs, as it was saved from values in a cell; save it there as a folder, or make it with 'assay card'", path)
	}
	if err := recipe.Check(v.saved.Options); err != nil {
		return nil, fmt.Errorf("%s has options that assay cannot follow: %w", path, err)
	}
	if v.stage, err = recipe.NewStage(); err != nil {
		return nil, err
	}
	defer v.stage.Close()
	if !v.sameVersion() {
		v.note("this card was made by assay %s, and this is %s: figures and statuses are compared, but not wording", words.Shorten(v.saved.Version, 60), version.String())
	}

	if complete := v.gatherInputs(ctx); !complete {
		return &v.Outcome, ctx.Err()
	}
	v.stage.Origin = card.Origin{Recipe: v.saved.Options, Inputs: v.saved.Inputs, Notebooks: v.saved.Notebooks}
	made, err := v.stage.Make(ctx)
	switch {
	case err != nil && len(v.Differences) > 0 && ctx.Err() == nil:
		v.differ("the card cannot be made from these inputs: %v", err)
		return &v.Outcome, nil
	case err != nil:
		return nil, err
	}
	if err := v.compareFigures(made); err != nil {
		return nil, err
	}
	if v.isFolder {
		err = v.compareFiles(ctx, made)
	} else if len(v.saved.Files) > 0 {
		v.note("only the JSON was checked; give its folder to check the files beside it too")
	}
	return &v.Outcome, err
}

// shownOfEach is how many differences are named in one part of the JSON. A
// changed response moves hundreds of numbers.
const shownOfEach = 5

func (v *verifier) compareFigures(made *card.Card) error {
	now, err := json.Marshal(made)
	if err != nil {
		return err
	}
	found, err := difference.JSON(v.saved.JSON, now)
	if err != nil {
		return err
	}
	v.drifted = found.Inexact > 0

	var parts []string
	byPart, excused := map[string][]difference.Difference{}, 0
	for _, d := range found.Differences {
		switch {
		case d.Path[0] == "version" || d.Path[0] == "files":
		case d.Kind == difference.LastDigit && v.drifted:
			v.note("%s rounds the other way here: %v", card.JSONFile, d)
		case !v.sameVersion() && isOfVersion(d):
			if excused++; d.Kind == difference.OnlySaved && isFigure(d) {
				v.note("not checked, as this version does not compute it: %s", strings.Join(d.Path, " > "))
			}
		default:
			part := d.Path[0]
			if part == "sections" && len(d.Path) > 1 {
				part, d.Path = d.Path[1], d.Path[1:]
			}
			if byPart[part] = append(byPart[part], d); len(byPart[part]) == 1 {
				parts = append(parts, part)
			}
		}
	}
	for _, part := range parts {
		all := byPart[part]
		slices.SortStableFunc(all, func(a, b difference.Difference) int { return cmp.Compare(weight(b), weight(a)) })
		for _, d := range all[:min(len(all), shownOfEach)] {
			v.differ("%s: %v", card.JSONFile, d)
		}
		if len(all) > shownOfEach {
			v.differ("%s: %s more in %s", card.JSONFile, words.Int(len(all)-shownOfEach), part)
		}
	}
	if excused > 0 {
		v.note("%s is worded or laid out otherwise by this version in %s", card.JSONFile, words.Count(excused, "place"))
	}
	switch {
	case len(parts) > 0 && !v.sameVersion():
		v.note("a method or a rule may have changed between the versions; assay %s would tell", words.Shorten(v.saved.Version, 60))
	case len(parts) > 0:
	case v.drifted:
		v.agree("%s: %s, %s of them within %g and the rest exactly", card.JSONFile, words.Count(found.Numbers, "number"), words.Int(found.Inexact), difference.Tolerance)
	default:
		v.agree("%s: %s, exactly", card.JSONFile, words.Count(found.Numbers, "number"))
	}
	return nil
}

// isOfVersion reports whether another version alone could explain a difference:
// other words, or a member that only one of the two writes. A lost row or a
// changed hash is no such thing.
func isOfVersion(d difference.Difference) bool {
	last := d.Path[len(d.Path)-1]
	isRow := len(d.Path) > 2 && d.Path[len(d.Path)-3] == "tables"
	return d.Kind != difference.Value && !isRow && last != "status" && last != "sha256"
}

func isFigure(d difference.Difference) bool {
	n := len(d.Path)
	return n > 1 && slices.Contains([]string{"sections", "reports", "figures", "tables"}, d.Path[n-2])
}

// weight puts first what a reader would quote.
func weight(d difference.Difference) int {
	switch {
	case d.Path[len(d.Path)-1] == "status":
		return 3
	case slices.Contains(d.Path, "figures") && d.Path[len(d.Path)-1] == "estimate":
		return 2
	case d.Kind == difference.Value:
		return 1
	}
	return 0
}

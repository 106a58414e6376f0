// An analyst's afternoon: parse results, bootstrap a gap, fit a curve.
package main

import (
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"text/tabwriter"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
)

const results = `system,item,cost,passed
alpha,django-1,0.5,true
alpha,sympy-2,1.5,false
beta,django-1,2.5,true
beta,sympy-2,3.25,true
beta,sympy-3,n/a,true`

type run struct {
	system, repo string
	cost         float64
	passed       bool
}

type runs []run

func (r runs) Len() int                { return len(r) }
func (r runs) XY(i int) (x, y float64) { return float64(i), r[i].cost }

type identity int

func (n identity) Dims() (int, int) { return int(n), int(n) }
func (n identity) T() mat.Matrix    { return n }
func (n identity) At(i, j int) float64 {
	if i == j {
		return 1
	}
	return 0
}

func parse() (parsed runs) {
	records, _ := csv.NewReader(strings.NewReader(results)).ReadAll()
	repo := regexp.MustCompile(`^(\w+)-`)
	for _, record := range records[1:] {
		r := run{system: record[0], repo: repo.FindStringSubmatch(record[1])[1]}
		var err error
		if r.cost, err = strconv.ParseFloat(record[2], 64); err != nil {
			fmt.Println("skipped:", err)
			continue
		}
		r.passed, _ = strconv.ParseBool(record[3])
		parsed = append(parsed, r)
	}
	return parsed
}

func main() {
	all := parse()
	type summary struct{ n, passed int }
	bySystem := map[string]*summary{}
	var costs []float64
	for _, r := range all {
		if bySystem[r.system] == nil {
			bySystem[r.system] = new(summary)
		}
		if bySystem[r.system].n++; r.passed {
			bySystem[r.system].passed++
		}
		costs = append(costs, r.cost)
	}
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, name := range []string{"alpha", "beta"} {
		fmt.Fprintf(w, "%s\t%+v\t%.0f%%\n", name, *bySystem[name], 100*float64(bySystem[name].passed)/float64(bySystem[name].n))
	}
	w.Flush()

	source := rand.NewPCG(7, 7)
	random := rand.New(source)
	means := make([]float64, 500)
	for i := range means {
		for range costs {
			means[i] += costs[random.IntN(len(costs))] / float64(len(costs))
		}
	}
	sort.Float64s(means)
	fmt.Println(stat.Quantile(0.025, stat.Empirical, means, nil), stat.Quantile(0.975, stat.Empirical, means, nil), floats.Sum(costs))
	normal := distuv.Normal{Mu: 1, Sigma: 2, Src: source}
	fmt.Printf("%.6f %.6f %.6f\n", normal.Rand(), distuv.UnitNormal.Quantile(0.975), distuv.StudentsT{Sigma: 1, Nu: 3}.CDF(2))

	var sum, inverse mat.Dense
	sum.Add(mat.NewDense(2, 2, costs), identity(2))
	fmt.Println(inverse.Inverse(&sum), sum.RawMatrix().Stride, sum.RawMatrix().Data)
	fmt.Printf("%.4f\n", mat.Formatted(&inverse))
	fit, err := optimize.Minimize(optimize.Problem{Func: func(x []float64) float64 {
		return math.Pow(x[0]-stat.Mean(costs, nil), 2)
	}}, []float64{0}, nil, nil)
	fmt.Printf("%.3f %v %v\n", fit.X, fit.Status, err)

	p := plot.New()
	p.Title.Text, p.X.Label.Text = "Cost", "run"
	p.Title.TextStyle.Font.Size = vg.Points(14)
	line, _ := plotter.NewLine(all)
	line.Width = 2 * vg.Millimeter
	p.Add(line, plotter.NewGrid())
	p.X.Tick.Marker = plot.TickerFunc(func(low, high float64) []plot.Tick { return []plot.Tick{{Value: high, Label: "last"}} })
	svg, _ := p.WriterTo(4*vg.Inch, 3*vg.Inch, "svg")
	var drawn strings.Builder
	svg.WriteTo(&drawn)
	fmt.Println(p.Y.Max, strings.Contains(drawn.String(), ">last<"))
}

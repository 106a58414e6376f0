package reliability

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/assay-kernel/assay/stdlib/chart"
	"github.com/assay-kernel/assay/stdlib/internal/column"
	"github.com/assay-kernel/assay/stdlib/internal/show"
	"github.com/assay-kernel/assay/stdlib/report"
	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/stats"
	"github.com/assay-kernel/assay/stdlib/table"
)

// Variance splits the variance of one run's score by its sources. Without
// clusters their two parts are NaN. So is Run without repeated runs, and
// SystemItem then includes it.
type Variance struct {
	System, Cluster, Item, SystemCluster, SystemItem, Run float64
	// G is the reliability of the ranking, and Phi that of the scores themselves,
	// if items and clusters were both drawn again.
	G, Phi float64

	items         int
	runs          float64 // harmonic mean
	concentration float64 // Σ(cluster's share of the items)²
	m             *responses.Responses
}

// Variance equates the mean squares of systems crossed with items, which are
// nested in clusters, to their expectations. A negative estimate counts as 0.
func (r *Result) Variance() *Variance {
	systems := r.m.Ranking()
	items := r.m.SharedItems(systems)
	clusters, sizes := clustersOf(r.m, items)
	ms := meanSquaresOf(r.m, systems, items, clusters, sizes)
	n, k, nan := float64(len(systems)), float64(len(items)), math.NaN()
	v := &Variance{Cluster: nan, SystemCluster: nan, items: len(items), runs: 1, concentration: floats.Dot(sizes, sizes) / (k * k), m: r.m}
	between := 0.0
	if len(sizes) > 1 {
		size := k * (1 - v.concentration) / float64(len(sizes)-1)
		between = (ms.systemCluster - ms.residual) / size
		v.SystemCluster, v.Cluster = max(0, between), max(0, (ms.cluster-ms.item)/(n*size)-between/n)
	}
	v.System = max(0, (ms.system-ms.residual)/k-between*v.concentration)
	v.Item, v.SystemItem = max(0, (ms.item-ms.residual)/n), ms.residual
	var perMean float64
	if v.Run, perMean = r.m.RunVariance(systems, items); v.Run > 0 {
		v.SystemItem, v.runs = max(0, ms.residual-perMean), v.Run/perMean
	}
	v.G = v.Projected(1, 1)
	v.Phi = v.System / (v.System + v.noise(1, 1) + v.Item/k + orZero(v.Cluster)*v.concentration)
	return v
}

// clustersOf numbers the items' clusters. If each item has its own, clusters
// cannot be told from items, and all count as one.
func clustersOf(m *responses.Responses, items []int) (clusters []int, sizes []float64) {
	clusters = make([]int, len(items))
	if ofItem, _ := m.Clusters(); ofItem != nil {
		numbers := map[int]int{}
		for i, item := range items {
			if _, seen := numbers[ofItem[item]]; !seen {
				numbers[ofItem[item]], sizes = len(sizes), append(sizes, 0)
			}
			clusters[i] = numbers[ofItem[item]]
			sizes[clusters[i]]++
		}
	}
	if sizes == nil || len(sizes) == len(items) {
		return make([]int, len(items)), []float64{float64(len(items))}
	}
	return clusters, sizes
}

type meanSquares struct{ system, cluster, item, systemCluster, residual float64 }

func meanSquaresOf(m *responses.Responses, systems, items, clusters []int, sizes []float64) meanSquares {
	n, k, c := float64(len(systems)), float64(len(items)), float64(len(sizes))
	// Each of these sums the squared totals at one level, over their counts.
	var ofCells, ofSystems, ofSystemClusters, ofClusters float64
	byItem, byCluster := make([]float64, len(items)), make([]float64, len(sizes))
	for _, system := range systems {
		own := make([]float64, len(sizes))
		for i, item := range items {
			x := m.Mean(system, item)
			ofCells, byItem[i], own[clusters[i]] = ofCells+x*x, byItem[i]+x, own[clusters[i]]+x
		}
		ofSystems += math.Pow(floats.Sum(own), 2) / k
		for cluster, sum := range own {
			ofSystemClusters, byCluster[cluster] = ofSystemClusters+sum*sum/sizes[cluster], byCluster[cluster]+sum
		}
	}
	for cluster, sum := range byCluster {
		ofClusters += sum * sum / (n * sizes[cluster])
	}
	ofItems, ofAll := floats.Dot(byItem, byItem)/n, math.Pow(floats.Sum(byItem), 2)/(n*k)
	return meanSquares{
		system: (ofSystems - ofAll) / (n - 1), cluster: (ofClusters - ofAll) / (c - 1), item: (ofItems - ofClusters) / (k - c),
		systemCluster: (ofSystemClusters - ofSystems - ofClusters + ofAll) / ((n - 1) * (c - 1)),
		residual:      max(0, ofCells-ofSystemClusters-ofItems+ofClusters) / ((n - 1) * (k - c)),
	}
}

func orZero(x float64) float64 {
	if math.IsNaN(x) {
		return 0
	}
	return x
}

func (v *Variance) noise(items, runs float64) float64 {
	return orZero(v.SystemCluster)*v.concentration + (v.SystemItem+orZero(v.Run)/(v.runs*runs))/(float64(v.items)*items)
}

// Projected returns G with so many times the items, in the same clusters, and
// so many times the runs.
func (v *Variance) Projected(items, runs float64) float64 {
	if runs != 1 && math.IsNaN(v.Run) {
		return math.NaN()
	}
	return v.System / (v.System + v.noise(items, runs))
}

type source struct {
	term     string
	variance float64
}

// Report presents the split, and what more items or runs would buy.
func (v *Variance) Report() *report.Report {
	sources := []source{{"system", v.System}, {"cluster", v.Cluster}, {"item", v.Item}, {"system x cluster", v.SystemCluster}, {"system x item", v.SystemItem}, {"run", v.Run}}
	if math.IsNaN(v.Run) {
		sources[4].term += ", with run"
	}
	sources = slices.DeleteFunc(sources, func(s source) bool { return math.IsNaN(s.variance) })
	total := floats.Sum(table.Each(sources, func(s source) float64 { return s.variance }))
	plans := [][2]float64{{1, 1}, {2, 1}, {4, 1}}
	if !math.IsNaN(v.Run) {
		plans = append(plans, [2]float64{1, 2}, [2]float64{1, 4})
	}
	forest := show.Forest{Title: "Where the variance of a result comes from", Caption: "Only the systems' share ranks them.", Axis: "Share of variance", Style: table.Percent, Simulated: v.m.Simulated()}
	for i, s := range sources {
		forest.Rows = append(forest.Rows, show.Row{Name: s.term, Marked: i == 0, Value: stats.Value{Estimate: s.variance / total, Interval: stats.Interval{High: s.variance / total}}})
	}
	return &report.Report{
		Analysis: "variance",
		Finding:  v.finding(total),
		Figures: []report.Figure{
			{Name: "g", Label: "Reliability of the ranking (G)", Estimate: v.G, N: v.items},
			{Name: "phi", Label: "Reliability of the scores (phi)", Estimate: v.Phi, N: v.items},
		},
		Charts: []*chart.Chart{forest.Chart()},
		Tables: []report.Table{
			{Name: "components", Rows: table.Of(
				column.Texts("term", sources, func(s source) string { return s.term }),
				column.Numbers("variance", sources, func(s source) float64 { return s.variance }),
				column.Numbers("share", sources, func(s source) float64 { return s.variance / total }).As(table.Percent),
			)},
			{Name: "projections", Title: "With more items or runs", Rows: table.Of(
				column.Integers("items", plans, func(p [2]float64) int { return int(p[0]) * v.items }),
				column.Integers("runs", plans, func(p [2]float64) int { return int(math.Round(p[1] * v.runs)) }),
				column.Numbers("g", plans, func(p [2]float64) float64 { return v.Projected(p[0], p[1]) }),
			)},
		},
		Warnings: append(v.m.Caveats(), "These are point estimates. The parts for systems and clusters are rough when there are few of them."),
		Method: "Analysis of variance on the items that all systems ran: systems crossed with items, items nested in clusters, runs in cells. Negative estimates count as 0. " +
			"G is like alpha, but also counts the draw of clusters.",
		Data: v.m.Label(),
	}
}

func (v *Variance) finding(total float64) string {
	if math.IsNaN(v.G) {
		return "The systems do alike on every item, so there is no ranking whose variance could be split."
	}
	finding := fmt.Sprintf("Systems account for %s of the variance of a result, and items for %s. Twice the items would take the reliability G from %.3f to %.3f",
		table.Percent.Format(v.System/total), table.Percent.Format((v.Item+orZero(v.Cluster))/total), v.G, v.Projected(2, 1))
	if math.IsNaN(v.Run) {
		return finding + "; what more runs would buy is unknown, as nothing was run twice."
	}
	return fmt.Sprintf("%s, and twice the runs to %.3f.", finding, v.Projected(1, 2))
}

package reliability

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/stats"
	"github.com/assay-kernel/assay/stdlib/table"
)

// Variance splits the variance of one run's score by its sources. Without
// clusters their two parts are unknown. So is Run without repeated runs, and
// SystemItem then includes it.
type Variance struct {
	System, Cluster, Item, SystemCluster, SystemItem, Run stats.Value
	// G is the reliability of the ranking, and Phi that of the scores themselves,
	// if items and clusters were both drawn again.
	G, Phi stats.Value

	items         int
	runs          float64 // harmonic mean
	concentration float64 // Σ(cluster's share of the items)²
	m             *responses.Responses
}

// The mean squares. Each is divided by the number of results behind one of its
// means, so that it stays about the same when some systems or items are left out.
const (
	ofSystem = iota
	ofCluster
	ofItem
	ofSystemCluster
	ofResidual
	ofRun       // the variance between runs
	ofRunInMean // and what is left of it in a cell's mean
	terms
)

// Variance equates the mean squares of systems crossed with items, which are
// nested in clusters, to their expectations. A negative estimate counts as 0.
func (r *Result) Variance() *Variance {
	systems := r.m.Ranking()
	items := r.m.SharedItems(systems)
	_, sizes := clustersOf(r.m, items)
	ms := jackknife(r.m, systems, items)
	part := func(weights [terms]float64) stats.Value {
		used := slices.DeleteFunc(table.Sequence(terms), func(term int) bool { return weights[term] == 0 })
		sum := stats.WeightedSum(table.Each(used, func(term int) float64 { return weights[term] }), table.Each(used, func(term int) stats.Value { return ms[term] })...)
		return stats.Value{Estimate: max(0, sum.Estimate), Interval: stats.Interval{Low: max(0, sum.Low), High: max(0, min(mostVariance, sum.High), sum.Estimate)}}
	}
	n, k := float64(len(systems)), float64(len(items))
	v := &Variance{
		System: part([terms]float64{ofSystem: 1, ofResidual: -1 / k}), Item: part([terms]float64{ofItem: 1, ofResidual: -1 / n}),
		SystemItem: part([terms]float64{ofResidual: 1}), Run: part([terms]float64{ofRun: 1}), Cluster: stats.Unknown(), SystemCluster: stats.Unknown(),
		items: len(items), runs: 1, concentration: concentration(sizes), m: r.m,
	}
	if len(sizes) > 1 {
		size := clusterSize(sizes)
		v.SystemCluster = part([terms]float64{ofSystemCluster: 1, ofResidual: -1 / size})
		v.Cluster = part([terms]float64{ofCluster: 1, ofItem: -1 / size, ofSystemCluster: -1 / n, ofResidual: 1 / (n * size)})
		v.System = part([terms]float64{ofSystem: 1, ofSystemCluster: -v.concentration, ofResidual: v.concentration/size - 1/k})
	}
	if v.Run.Estimate > 0 {
		v.SystemItem, v.runs = part([terms]float64{ofResidual: 1, ofRunInMean: -1}), v.Run.Estimate/ms[ofRunInMean].Estimate
	}
	v.G = v.Projected(1, 1)
	v.Phi = share(v.System, add([]float64{1, 1 / k, v.concentration}, v.noise(1, 1), v.Item, v.Cluster))
	return v
}

const (
	mostVariance = 0.25 // of values from 0 to 1
	mostGroups   = 10
)

// jackknife gives each mean square an interval on the log scale, by leaving out
// groups of systems and then groups of clusters, or of items if there are none.
// The two margins add in squares.
func jackknife(m *responses.Responses, systems, items []int) (ms [terms]stats.Value) {
	units, sizes := clustersOf(m, items)
	if len(sizes) == 1 {
		units = table.Sequence(len(items))
	}
	whole := meanSquaresOf(m, systems, items, true)
	repeated := !math.IsNaN(whole[ofRun])
	var squares [terms]float64
	random := rand.New(rand.NewPCG(1, 1))
	leaveOut := func(all, units []int, of func(kept []int) [terms]float64) {
		place := random.Perm(slices.Max(units) + 1)
		groups := min(mostGroups, len(place))
		replicates := table.Each(table.Sequence(groups), func(group int) [terms]float64 {
			var kept []int
			for i, unit := range units {
				if place[unit]%groups != group {
					kept = append(kept, all[i])
				}
			}
			return of(kept)
		})
		df := float64(groups - 1)
		for term := range squares {
			variance := df * stat.PopVariance(table.Each(replicates, func(r [terms]float64) float64 { return r[term] }), nil)
			squares[term] += variance * math.Pow(stats.Quantile(1-stats.Alpha/2, df), 2)
		}
	}
	leaveOut(systems, table.Sequence(len(systems)), func(kept []int) [terms]float64 { return meanSquaresOf(m, kept, items, repeated) })
	leaveOut(items, units, func(kept []int) [terms]float64 { return meanSquaresOf(m, systems, kept, repeated) })
	for term, estimate := range whole {
		factor := 1.0
		if !responses.Tied(estimate, 0) || math.IsNaN(squares[term]) {
			factor = math.Exp(math.Sqrt(squares[term]) / estimate)
		}
		ms[term] = stats.Value{Estimate: estimate, Interval: stats.Interval{Low: estimate / factor, High: estimate * factor}}
	}
	return ms
}

func concentration(sizes []float64) float64 {
	return floats.Dot(sizes, sizes) / math.Pow(floats.Sum(sizes), 2)
}

// clusterSize is the size that equal clusters with the same mean squares would have.
func clusterSize(sizes []float64) float64 {
	return floats.Sum(sizes) * (1 - concentration(sizes)) / float64(len(sizes)-1)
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

func meanSquaresOf(m *responses.Responses, systems, items []int, withRuns bool) [terms]float64 {
	clusters, sizes := clustersOf(m, items)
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
	perRun, perMean := math.NaN(), math.NaN()
	if withRuns {
		perRun, perMean = m.RunVariance(systems, items)
	}
	size := clusterSize(sizes)
	return [terms]float64{
		ofSystem: (ofSystems - ofAll) / (n - 1) / k, ofCluster: (ofClusters - ofAll) / (c - 1) / (n * size), ofItem: (ofItems - ofClusters) / (k - c) / n,
		ofSystemCluster: (ofSystemClusters - ofSystems - ofClusters + ofAll) / ((n - 1) * (c - 1)) / size,
		ofResidual:      max(0, ofCells-ofSystemClusters-ofItems+ofClusters) / ((n - 1) * (k - c)),
		ofRun:           perRun, ofRunInMean: perMean,
	}
}

// add sums the known parts, and their ends: they rest on the same mean squares,
// so their errors are not independent.
func add(weights []float64, parts ...stats.Value) (sum stats.Value) {
	for i, part := range parts {
		if w := weights[i]; part.Known() {
			sum.Estimate, sum.Low, sum.High = sum.Estimate+w*part.Estimate, sum.Low+w*part.Low, sum.High+w*part.High
		}
	}
	return sum
}

// share is part/(part + rest), with each end taken against the rest's other end.
func share(part, rest stats.Value) stats.Value {
	of := func(part, rest float64) float64 { return part / (part + rest) }
	return stats.Value{Estimate: of(part.Estimate, rest.Estimate), Interval: stats.Interval{Low: of(part.Low, rest.High), High: of(part.High, rest.Low)}}
}

func (v *Variance) noise(items, runs float64) stats.Value {
	items *= float64(v.items)
	return add([]float64{v.concentration, 1 / items, 1 / (items * v.runs * runs)}, v.SystemCluster, v.SystemItem, v.Run)
}

// Projected returns G with so many times the items, in the same clusters, and
// so many times the runs.
func (v *Variance) Projected(items, runs float64) stats.Value {
	if runs != 1 && !v.Run.Known() {
		return stats.Unknown()
	}
	return share(v.System, v.noise(items, runs))
}

package stats

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/combin"
	"gonum.org/v1/gonum/stat/distuv"
)

// AllOf returns the chance that k tries, drawn without replacement from n of
// which c succeeded, all succeed: C(c,k)/C(n,k). That is pass^k, and pass@k is
// 1 - AllOf(n-c, n, k).
func AllOf(c, n, k int) float64 {
	chance := 1.0
	for i := 0; i < k && chance > 0; i++ {
		chance *= float64(c-i) / float64(n-i)
	}
	return chance
}

// Hypergeometric returns the share of a finite population that is marked, from
// k marked among n drawn at random, with its exact interval. The interval
// closes as the sample nears the whole.
func Hypergeometric(k, n, population int) Value {
	choose := func(n, k int) float64 { return combin.LogGeneralizedBinomial(float64(n), float64(k)) }
	chance := func(from, to, marked int) (sum float64) {
		for x := max(from, n-population+marked); x <= min(to, marked); x++ {
			sum += math.Exp(choose(marked, x) + choose(population-marked, n-x) - choose(population, n))
		}
		return sum
	}
	unseen := population - n
	low := k + sort.Search(unseen, func(more int) bool { return chance(k, n, k+more) > Alpha/2 })
	high := k + sort.Search(unseen, func(more int) bool { return chance(0, k, k+more+1) <= Alpha/2 })
	return Value{float64(k) / float64(n), Interval{float64(low) / float64(population), float64(high) / float64(population)}}
}

// CochranQ tests whether k systems, given as rows of scores on the same items,
// are all equal. With C the systems' totals and R the items':
//
//	Q = k(k-1)·Σ(C - mean C)² / (k·Σx² - ΣR²)  ~  χ²(k-1)
//
// which for scores of 0 and 1 is Cochran's statistic.
func CochranQ(rows [][]float64) (q, p float64) {
	k, squares := float64(len(rows)), 0.0
	bySystem, byItem := make([]float64, len(rows)), make([]float64, len(rows[0]))
	for s, row := range rows {
		bySystem[s] = floats.Sum(row)
		squares += floats.Dot(row, row)
		floats.Add(byItem, row)
	}
	within := k*squares - floats.Dot(byItem, byItem)
	if within < 1e-9 {
		return math.NaN(), math.NaN()
	}
	q = k * (k - 1) * (k - 1) * stat.Variance(bySystem, nil) / within
	return q, distuv.ChiSquared{K: k - 1}.Survival(q)
}

// Ranks numbers values from 1 upwards. Ties share the mean of their places.
func Ranks(values []float64) []float64 {
	const rounding = 1e-12
	sorted, ranks := slices.Sorted(slices.Values(values)), make([]float64, len(values))
	for i, value := range values {
		ranks[i] = float64(sort.SearchFloat64s(sorted, value-rounding)+sort.SearchFloat64s(sorted, value+rounding)+1) / 2
	}
	return ranks
}

// Spearman returns the rank correlation, with Bonett and Wright's interval:
// Fisher's z with variance (1 + r²/2)/(n-3). A perfect order counts as one
// swap of neighbours there, so that a few systems do not look certain.
func Spearman(x, y []float64) Value {
	r, n := stat.Correlation(Ranks(x), Ranks(y), nil), float64(len(x))
	most := 1 - 12/(n*n*n-n)
	z, margin := math.Atanh(max(-most, min(most, r))), Z*math.Sqrt((1+r*r/2)/(n-3))
	return Value{r, Interval{min(r, math.Tanh(z-margin)), max(r, math.Tanh(z+margin))}}
}

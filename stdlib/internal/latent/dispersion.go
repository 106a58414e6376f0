package latent

import "gonum.org/v1/gonum/floats"

// dispersion is the correlation between the trials of a cell, as a line in
// p(1-p). Luck that acts on the log odds makes it highest at even chances, and
// copies simulated without that would be more uniform than the data.
type dispersion struct {
	base, slope float64
}

func (d dispersion) at(p float64) float64 { return max(0, min(1, d.base+d.slope*p*(1-p))) }

// dispersion solves, over the cells with n > 1 trials and with v = p(1-p),
//
//	Σ x·(y - p)²/(1 - h) = Σ x·v·(1/n + ρ(p)·(1 - 1/n))
//
// for x = 1 and x = v. The leverage h is the share of a residual that the fit took.
func (f *Fit) dispersion() dispersion {
	m := f.Matrix
	if !m.Repeated() {
		return dispersion{}
	}
	residuals, variances := f.Residuals()
	weights, byItem := m.Weights(), make([]float64, len(m.Items))
	for s := range m.Systems {
		floats.Add(byItem, variances.RawRowView(s))
	}
	var y, vy, x, vx, vvx float64
	for s := range m.Systems {
		_, trials := m.Row(s)
		bySystem := floats.Sum(variances.RawRowView(s))
		for i, v := range variances.RawRowView(s) {
			if n := float64(trials[i]); n > 1 && v > 0 {
				leverage := min(0.5, v/bySystem+float64(f.Model.Parameters())*v/byItem[i])
				excess := residuals.At(s, i)*residuals.At(s, i)/weights[trials[i]]/(1-leverage) - v/n
				shared := v * (1 - 1/n)
				y, vy, x, vx, vvx = y+excess, vy+v*excess, x+shared, vx+v*shared, vvx+v*v*shared
			}
		}
	}
	determinant := x*vvx - vx*vx
	if !(determinant > 1e-3*x*vvx) {
		return dispersion{base: m.Correlation}
	}
	slope := (x*vy - vx*y) / determinant
	return dispersion{base: (y - slope*vx) / x, slope: slope}
}

// The twin of sample-kernels/black-scholes/black-scholes.cu.

double normal(double x)
{
    const double t = 1.0 / (1.0 + 0.2316419 * fabs(x));
    const double series = t * (0.319381530 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429))));
    const double tail = 0.3989422804014327 * exp(-0.5 * x * x) * series;
    return x > 0.0 ? 1.0 - tail : tail;
}

kernel void price(global double* restrict call, global double* restrict put, global const double* restrict spot,
                      global const double* restrict strike, global const double* restrict years, double rate,
                      double volatility, int count)
{
    const int i = (uint)get_group_id(0) * (uint)get_local_size(0) + (uint)get_local_id(0);
    if (i >= count)
        return;

    const double now = spot[i];
    const double agreed = strike[i];
    const double term = years[i];

    const double spread = volatility * sqrt(term);
    const double d1 = (log(now / agreed) + rate * term) / spread + 0.5 * spread;
    const double d2 = d1 - spread;
    const double discounted = agreed * exp(-rate * term);

    const double value = now * normal(d1) - discounted * normal(d2);
    call[i] = value;
    put[i] = value - now + discounted;
}

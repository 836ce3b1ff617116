// Prices of European call and put options, by the Black-Scholes formula. One thread prices one option.

// The standard normal distribution function, to within 7.5e-8 (Abramowitz and Stegun, 26.2.17).
__device__ double normal(double x)
{
    const double t = 1.0 / (1.0 + 0.2316419 * fabs(x));
    const double series = t * (0.319381530 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429))));
    const double tail = 0.3989422804014327 * exp(-0.5 * x * x) * series;
    return x > 0.0 ? 1.0 - tail : tail;
}

__global__ void price(double* __restrict__ call, double* __restrict__ put, const double* __restrict__ spot,
                      const double* __restrict__ strike, const double* __restrict__ years, double rate,
                      double volatility, int count)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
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
    put[i] = value - now + discounted; // Put-call parity.
}

// Small sums about places.

// On the straight lines between these points, which go from left to right.
export function between(points, x) {
  const [x0, y0] = points.findLast(([own]) => own <= x) ?? points[0];
  const [x1, y1] = points.find(([own]) => own > x) ?? [Infinity, y0];
  return x1 === x0 ? y0 : y0 + ((y1 - y0) * (x - x0)) / (x1 - x0);
}

export const least = (items, cost) => items.reduce((best, item) => (cost(item) < cost(best) ? item : best), items[0]);

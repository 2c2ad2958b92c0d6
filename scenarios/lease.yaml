# A tenant and an owner agree on the lease of a shop.
format: 1
name: lease
issues:
  rent: {min: 0, max: 9}              # in thousands a month
  term: [1 year, 3 years, 5 years]
parties:
  tenant:
    reservation: 0.3                  # what the shop down the road is worth
    discount: 0.9                     # wants to open soon
    constraints:
      # Each thousand of rent costs 6 points.
      - {kind: plane, value: 54, slopes: {rent: -6}}
      # Three years are long enough to pay for fitting out the shop.
      - {kind: table, issue: term, values: {1 year: 0, 3 years: 26, 5 years: 16}}
      # A low rent is worth locking in...
      - {kind: cube, value: 20, when: {rent: {max: 4}, term: [3 years, 5 years]}}
      # ...and five years at a high one could ruin the business.
      - {kind: cube, value: -16, when: {rent: {min: 7}, term: 5 years}}
  owner:
    reservation: 0.35                 # what waiting for another tenant is worth
    constraints:
      - {kind: plane, value: 0, slopes: {rent: 5}}
      # Every change of tenant leaves the shop empty for months.
      - {kind: table, issue: term, values: {1 year: 0, 3 years: 20, 5 years: 30}}
      # The bank refinances the building if a lease of some years covers the mortgage.
      - {kind: cube, value: 25, when: {rent: {min: 4}, term: [3 years, 5 years]}}

# A developer, a village and a nature trust agree on a wind farm.
# The issues depend on each other: what a site is worth depends on what is built there, and how it is run.
format: 1
name: wind-farm
issues:
  site: [ridge, marsh, farmland]
  turbines: {min: 4, max: 16}
  height: {min: 100, max: 200, step: 20}      # metres
  village share: {min: 0, max: 10}            # per cent of the revenue
  shutdown: [never, nights, migration season]
  cable: [overhead, buried]
parties:
  developer:
    reservation: 0.45
    discount: 0.9                             # the grid connection will not be held for ever
    constraints:
      - {kind: plane, value: 10, slopes: {turbines: 3, height: 0.1, village share: -2}}
      - {kind: table, issue: site, values: {ridge: 25, marsh: 15, farmland: 0}}
      - {kind: table, issue: shutdown, values: {never: 15, migration season: 8, nights: 0}}
      # The farmland is sheltered, but tall towers reach the wind.
      - {kind: cube, value: 20, when: {site: farmland, height: {min: 160}}}
      # Burying a cable is cheap in a field and dear in rock.
      - kind: table
        issues: [site, cable]
        values:
          ridge: {overhead: 0, buried: -20}
          marsh: {overhead: 0, buried: -10}
          farmland: {overhead: 0, buried: -3}
  village:
    reservation: 0.5
    constraints:
      - {kind: plane, value: 0, slopes: {village share: 4}}
      # Enough turbines to bring jobs, but not a forest of them.
      - {kind: bell, value: 25, when: {turbines: {min: 4, max: 14}}}
      # Anything is better than tall towers on the skyline.
      - {kind: cube, value: 30, unless: {site: ridge, height: {min: 140}}}
      # The farmland is near the houses: many turbines there are heard at night.
      - {kind: cube, value: -25, when: {site: farmland, turbines: {min: 11}, shutdown: [never, migration season]}}
      - {kind: cube, value: 10, when: {cable: buried}}
  trust:
    reservation: 0.5
    constraints:
      # It wants clean power, and it wants the birds left alone.
      - {kind: plane, value: 0, slopes: {turbines: 1}}
      - {kind: table, issue: site, values: {farmland: 40, ridge: 25, marsh: 0}}
      # Geese cross the ridge and the marsh in spring and autumn.
      - {kind: cube, value: 25, when: {site: [ridge, marsh], shutdown: migration season}}
      # Bats hunt low over the fields.
      - {kind: cube, value: 20, when: {site: farmland, shutdown: nights}}
      - {kind: cube, value: 15, unless: {height: {max: 140}}}
      - {kind: cube, value: -20, when: {site: marsh, cable: overhead}}

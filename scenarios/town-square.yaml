# Twelve groups agree on the rebuilding of a town square. Each cares about only a few of the issues.
format: 1
name: town-square
issues:
  cars: [all day, deliveries only, banned]
  parking: {min: 0, max: 120, step: 20}       # spaces
  trees: {min: 0, max: 60, step: 10}
  paving: [asphalt, flagstones, cobbles]
  cycle lane: [none, painted, separate]
  bus stop: [on the square, side street]
  market days: {min: 0, max: 5}               # a week
  closing hour: {min: 20, max: 24}            # of the terraces
  playground: [yes, no]
  building months: {min: 6, max: 18, step: 3}
parties:
  council:
    reservation: 0.4
    constraints:
      # Trees and haste cost money; parking and the market bring it in.
      - {kind: plane, value: 12, slopes: {trees: -0.2, building months: 1, parking: 0.1, market days: 2}}
      - {kind: table, issue: paving, values: {asphalt: 15, flagstones: 8, cobbles: 0}}
      # A regional grant pays for squares that are green and calm.
      - {kind: cube, value: 40, when: {trees: {min: 30}, cars: [deliveries only, banned]}}
  shopkeepers:
    reservation: 0.4
    constraints:
      - {kind: table, issue: cars, values: {all day: 30, deliveries only: 25, banned: 0}}
      - {kind: plane, value: 36, slopes: {building months: -2}}
      # Customers must get there somehow.
      - {kind: cube, value: 40, unless: {parking: {max: 40}, bus stop: side street}}
  cafes:
    reservation: 0.4
    constraints:
      - {kind: table, issue: closing hour, values: {20: 0, 21: 10, 22: 25, 23: 35, 24: 40}}
      # A terrace needs shade and quiet together.
      - {kind: cube, value: 45, when: {trees: {min: 20}, cars: [deliveries only, banned]}}
      - {kind: cube, value: 15, when: {playground: yes}}
  residents:
    reservation: 0.4
    constraints:
      - {kind: cube, value: 40, when: {closing hour: {max: 22}}}
      - {kind: bell, value: 30, when: {parking: {min: 20, max: 100}}}
      # Tyres roar on cobbles.
      - {kind: cube, value: 30, unless: {paving: cobbles, cars: all day}}
  stallholders:
    reservation: 0.4
    constraints:
      - {kind: plane, value: 0, slopes: {market days: 10}}
      # Stalls need vans, and room between the trees and the parked cars.
      - {kind: cube, value: 50, when: {cars: [all day, deliveries only], trees: {max: 40}, parking: {max: 60}}}
  cyclists:
    reservation: 0.4
    constraints:
      # Paint is enough where there is little traffic.
      - kind: table
        issues: [cars, cycle lane]
        values:
          all day: {none: 0, painted: 15, separate: 60}
          deliveries only: {none: 30, painted: 55, separate: 70}
          banned: {none: 60, painted: 70, separate: 70}
      - {kind: cube, value: 30, unless: {paving: cobbles}}
  drivers:
    reservation: 0.3
    constraints:
      - {kind: plane, value: 0, slopes: {parking: 0.5}}
      - {kind: table, issue: cars, values: {all day: 25, deliveries only: 10, banned: 0}}
      - {kind: cube, value: 15, when: {cycle lane: [none, painted]}}
  bus company:
    reservation: 0.4
    constraints:
      - {kind: cube, value: 50, when: {bus stop: on the square, paving: [asphalt, flagstones]}}
      - {kind: cube, value: 30, when: {cars: [deliveries only, banned]}}
      # Buses are diverted on market days.
      - {kind: plane, value: 20, slopes: {market days: -4}}
  parents:
    reservation: 0.4
    constraints:
      - {kind: cube, value: 25, when: {playground: yes}}
      - {kind: cube, value: 50, when: {playground: yes, cars: [deliveries only, banned]}}
      - {kind: table, issue: cycle lane, values: {none: 0, painted: 10, separate: 25}}
  wheelchair users:
    reservation: 0.5
    constraints:
      - {kind: table, issue: paving, values: {asphalt: 50, flagstones: 45, cobbles: 0}}
      - {kind: cube, value: 35, unless: {bus stop: side street, parking: 0}}
      - {kind: cube, value: 15, when: {cycle lane: separate}}
  heritage society:
    reservation: 0.4
    constraints:
      - {kind: table, issue: paving, values: {asphalt: 0, flagstones: 30, cobbles: 45}}
      # Some trees frame the old fronts; many hide them.
      - {kind: bell, value: 25, when: {trees: {min: 0, max: 50}}}
      # The archaeologists need time to dig.
      - {kind: cube, value: 30, when: {building months: {min: 12}}}
  gardeners:
    reservation: 0.4
    constraints:
      - {kind: plane, value: 0, slopes: {trees: 1}}
      # Roots need rain, which gets through neither asphalt nor a car park.
      - {kind: cube, value: 40, when: {paving: [flagstones, cobbles], parking: {max: 60}}}

import { Autocomplete, MenuItem, TextField } from '@mui/material';
import { createRoot } from 'react-dom/client';
import Select from 'react-select';
import AsyncSelect from 'react-select/async';

const FRUITS = ['Apple', 'Pear tart', 'Pear', 'Plum', 'Quince'];
const options = FRUITS.map((label) => ({ label, value: label, isDisabled: label === 'Quince' }));
const tell = (name) => (chosen) => window.saw(`${name} ${[chosen].flat().map((each) => each.label ?? each)}`);
const search = async (text) => options.filter(({ label }) => label.includes(text));
const items = FRUITS.map((fruit) => (
  <MenuItem key={fruit} value={fruit}>
    {fruit}
  </MenuItem>
));

createRoot(document.body.appendChild(document.createElement('div'))).render(
  <form style={{ display: 'grid', gap: 8, width: 400 }}>
    <input aria-label="Name" onChange={(event) => tell('name')(event.target.value)} />
    <Select aria-label="Searchable" options={options} onChange={tell('searchable')} />
    <Select aria-label="Plain" isSearchable={false} options={options} onChange={tell('plain')} />
    <Select aria-label="Many" isMulti options={options} defaultValue={[options[0]]} onChange={tell('many')} />
    <Select aria-label="Stubborn" options={options} value={options[1]} />
    <AsyncSelect aria-label="Remote" loadOptions={search} onChange={tell('remote')} />
    <TextField select label="Menu" defaultValue="" onChange={(event) => tell('menu')(event.target.value)}>
      {items}
    </TextField>
    <TextField
      select
      label="Ticks"
      defaultValue={['Apple']}
      slotProps={{ select: { multiple: true } }}
      onChange={(event) => tell('ticks')(event.target.value)}
    >
      {items}
    </TextField>
    <Autocomplete
      options={FRUITS}
      onChange={(_, fruit) => tell('suggested')(fruit)}
      renderInput={(input) => <TextField {...input} label="Suggested" />}
    />
  </form>,
);
